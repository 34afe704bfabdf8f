//go:build gpu

// Profile checks one full training step on a card against the CPU, and then times it: whole, launch
// by launch, and with several runs side by side. gpu/check.sh runs it.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/gpu"
	"cldkt-gpu/model"
	_ "cldkt-gpu/model/zoo" // the built-in models
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

var (
	name    = flag.String("model", model.Default, "the model")
	dim     = flag.Float64("dim", 0, "its width, if not its default")
	slots   = flag.Float64("slots", 0, "its memory slots, if not its default")
	windows = flag.Int("batch", 32, "windows in the batch")
	length  = flag.Int("window", 200, "rows in each window")
	repeats = flag.Int("repeats", 100, "times that each thing is run")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// workload is one batch with every window full.
type workload struct {
	config model.Config
	graph  *ops.Graph
	inputs *ops.Inputs
	batch  ops.Batch
}

// newWorkload cuts the demo into windows, with no regard to where learners end.
func newWorkload() (w workload, err error) {
	answers, err := data.Demo(data.Options{})
	if err != nil {
		return w, err
	}
	settings := map[string]float64{"dim": *dim, "slots": *slots, "window": float64(*length)}
	maps.DeleteFunc(settings, func(_ string, value float64) bool { return value == 0 })
	w.config, err = model.Configure(*name, model.SizeOf(answers), settings)
	if err != nil {
		return w, err
	}
	split, err := answers.FoldSplit(1, 1)
	if err != nil {
		return w, err
	}
	m, err := model.New(w.config, answers, split.Train)
	if err != nil {
		return w, err
	}
	encoder, err := m.Fit(answers, split.Train)
	if err != nil {
		return w, err
	}
	w.graph, w.inputs = m.Graph(), &encoder.Encode(split.Train).Inputs
	rows := len(w.inputs.Outcomes)
	if min(*windows, *length, *repeats) < 1 || *length >= rows {
		return w, fmt.Errorf("sizes must be positive, and a window under %d rows", rows)
	}
	for i := range *windows {
		w.batch = append(w.batch, ops.Window{Start: int32(i * *length % (rows - *length)), Len: int32(*length)})
	}
	return w, nil
}

// open leaves its session for the end of the process to close.
func (w workload) open(backend ops.Backend) (ops.Session, error) {
	session, err := backend.Open(w.graph, w.inputs, ops.Capacity{Windows: *windows, WindowLen: *length, Training: true})
	if err != nil {
		return nil, err
	}
	return session, session.Write(ops.Weights, w.graph.InitialWeights(1))
}

func (w workload) update(number int) ops.Update {
	return ops.Update{Number: number, Rate: 0.001, LossScale: 1 / float32(w.batch.Rows()), Seed: uint64(number)}
}

func (w workload) gradient(session ops.Session) ([]float32, error) {
	gradient := make([]float32, w.graph.Size)
	return gradient, cmp.Or(session.Differentiate(w.batch, w.update(1)), session.Read(ops.Gradients, gradient))
}

// disagreement is the relative error of a session's gradient against the CPU's.
func (w workload) disagreement(session ops.Session) (float64, error) {
	onCPU, err := w.open(cpu.New(0))
	if err != nil {
		return 0, err
	}
	got, err := w.gradient(session)
	want, cpuErr := w.gradient(onCPU)
	var miss, size float64
	for i := range want {
		miss, size = math.Hypot(miss, float64(got[i]-want[i])), math.Hypot(size, float64(want[i]))
	}
	return miss / size, cmp.Or(err, cpuErr)
}

// stepTime is the wall time in which each of the sessions takes a step, with the host's share.
func (w workload) stepTime(sessions []ops.Session) (time.Duration, error) {
	var group errgroup.Group
	started := time.Now()
	for _, session := range sessions {
		group.Go(func() (err error) {
			for i := 0; i < *repeats && err == nil; i++ {
				err = session.Step(w.batch, w.update(i+1))
			}
			_, lossErr := session.TakeLoss()
			return cmp.Or(err, lossErr)
		})
	}
	err := group.Wait()
	return time.Since(started) / time.Duration(*repeats), err
}

func run() error {
	w, err := newWorkload()
	if err != nil {
		return err
	}
	card, err := gpu.New(0)
	if err != nil {
		return err
	}
	sessions := make([]ops.Session, data.Folds)
	for i := range sessions {
		if sessions[i], err = w.open(card); err != nil {
			return err
		}
	}
	miss, err := w.disagreement(sessions[0])
	if err != nil {
		return err
	}
	_, warmErr := w.stepTime(sessions)
	alone, aloneErr := w.stepTime(sessions[:1])
	together, togetherErr := w.stepTime(sessions)
	profile, err := gpu.ProfileOf(sessions[0], *repeats)
	if err := cmp.Or(warmErr, aloneErr, togetherErr, err); err != nil {
		return err
	}

	fmt.Printf("%s, d = %d, N = %d, batch %d x %d, on %s\n", *name, w.config.Dim, w.config.Slots, *windows, *length, card.Model())
	if err := printKernels(profile.Kernels); err != nil {
		return err
	}
	fmt.Printf("step %.3f ms (replay alone %.3f, as one chain %.3f), %d launches; %d side by side %.2fx; gradient error %.1e\n",
		alone.Seconds()*1e3, profile.Step.Seconds()*1e3, profile.Chain.Seconds()*1e3, len(profile.Kernels),
		len(sessions), together.Seconds()/alone.Seconds(), miss)
	if !(miss <= conformance.Tolerance) {
		return fmt.Errorf("the gradient differs from the CPU's by %.1e", miss)
	}
	return nil
}

func printKernels(kernels []gpu.KernelProfile) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kernel\tfor\tgrid\tthreads\tregisters\tresident blocks\tmicroseconds")
	for _, k := range kernels {
		fmt.Fprintf(table, "%s\t%s\t%v\t%d\t%d\t%d\t%.1f\n", k.Kernel, k.Purpose, k.Grid, k.Threads, k.Registers, k.Resident, k.Time.Seconds()*1e6)
	}
	return table.Flush()
}
