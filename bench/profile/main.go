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
	"os"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"cldkt-gpu/cpu"
	"cldkt-gpu/gpu"
	"cldkt-gpu/model"
	"cldkt-gpu/model/wholegraph"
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
	lanes   = flag.Int("lanes", 16, "runs to time side by side")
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
type workload struct{ *conformance.Fixture }

// newWorkload cuts the demo into windows, with no regard to where learners end.
func newWorkload() (w workload, err error) {
	settings := map[string]float64{"dim": *dim, "slots": *slots, "window": float64(*length)}
	maps.DeleteFunc(settings, func(_ string, value float64) bool { return value == 0 })
	networks, err := wholegraph.Networks(*name, settings)
	if err != nil {
		return w, err
	}
	rows := len(networks[0].Inputs.Outcomes)
	if min(*windows, *length, *repeats, *lanes) < 1 || *length >= rows {
		return w, fmt.Errorf("sizes must be positive, and a window under %d rows", rows)
	}
	capacity := ops.Capacity{Windows: *windows, WindowLen: *length, Training: true}
	w.Fixture = &conformance.Fixture{Graph: networks[0].Graph, Inputs: networks[0].Inputs, Capacity: capacity}
	for i := range *windows {
		start := (wholegraph.SettledRow + i**length) % (rows - *length)
		w.First = append(w.First, ops.Window{Start: int32(start), Len: int32(*length)})
	}
	return w, nil
}

// open leaves its session for the end of the process to close.
func (w workload) open(backend ops.Backend) (ops.Session, error) {
	session, err := backend.Open(w.Graph, w.Inputs, w.Capacity)
	if err != nil {
		return nil, err
	}
	return session, session.Write(ops.Weights, w.Graph.InitialWeights(1))
}

func (w workload) update(number int) ops.Update {
	return ops.Update{Number: number, Rate: 0.001, LossScale: 1 / float32(w.First.Rows()), Seed: uint64(number)}
}

// stepTime is the wall time in which each of the sessions takes a step, with the host's share.
func (w workload) stepTime(sessions []ops.Session) (time.Duration, error) {
	var group errgroup.Group
	started := time.Now()
	for _, session := range sessions {
		group.Go(func() (err error) {
			for i := 0; i < *repeats && err == nil; i++ {
				err = session.Step(w.First, w.update(i+1))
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
	miss, err := conformance.CheckGradient(w.Fixture, card, cpu.New(0))
	if err != nil {
		return err
	}
	sessions := make([]ops.Session, *lanes)
	for i := range sessions {
		if sessions[i], err = w.open(card); err != nil {
			return err
		}
	}
	// Laps grow, and graphs are built, over a session's first steps.
	_, warmErr := w.stepTime(sessions)
	alone, aloneErr := w.stepTime(sessions[:1])
	together, togetherErr := w.stepTime(sessions)
	profile, err := gpu.ProfileOf(sessions[0], *repeats)
	if err := cmp.Or(warmErr, aloneErr, togetherErr, err); err != nil {
		return err
	}

	fmt.Printf("%s, %d weights, batch %d x %d, on %s\n", *name, w.Graph.Size, *windows, *length, card.Model())
	if err := printKernels(profile.Kernels); err != nil {
		return err
	}
	fmt.Printf("step %.3f ms (replay alone %.3f, as one chain %.3f), %d launches; %d side by side %.2fx; "+
		"gradient error %.1e\n",
		alone.Seconds()*1e3, profile.Step.Seconds()*1e3, profile.Chain.Seconds()*1e3, len(profile.Kernels),
		len(sessions), together.Seconds()/alone.Seconds(), miss)
	return nil
}

func printKernels(kernels []gpu.KernelProfile) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "kernel\tfor\tgrid\tthreads\tregisters\tresident blocks\tmicroseconds")
	for _, k := range kernels {
		fmt.Fprintf(table, "%s\t%s\t%v\t%d\t%d\t%d\t%.1f\n", k.Kernel, k.Purpose, k.Grid, k.Threads, k.Registers,
			k.Resident, k.Time.Seconds()*1e6)
	}
	return table.Flush()
}
