package cpu_test

import (
	"os"
	"slices"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/train"
)

// Two networks train at a time, so each is counted on half of the cores.
const cores, coresEach = 16, 8

// counter is a back end that keeps each network's steps.
type counter struct {
	ops.Backend
	networks []*counted
}

// counted has a network's work, and how long that takes on coresEach, both in rows.
type counted struct {
	ops.Session
	work, time int
}

func (c *counter) Open(g *ops.Graph, in *ops.Inputs, capacity ops.Capacity) (ops.Session, error) {
	session, err := c.Backend.Open(g, in, capacity)
	if err != nil || !capacity.Training {
		return session, err
	}
	c.networks = append(c.networks, &counted{Session: session})
	return c.networks[len(c.networks)-1], nil
}

func (c *counted) Step(batch ops.Batch, update ops.Update) error {
	ends := make([]int, coresEach)
	for _, rows := range cpu.ShardRows(batch) {
		ends[slices.Index(ends, slices.Min(ends))] += rows
	}
	c.work, c.time = c.work+batch.Rows(), c.time+slices.Max(ends)
	return c.Session.Step(batch, update)
}

// BenchmarkBusyCores counts, for the log at $DATA, the share of 16 cores that a default run's passes would fill.
func BenchmarkBusyCores(b *testing.B) {
	log, err := data.Read([]string{os.Getenv("DATA")}, data.Options{})
	if err != nil {
		b.Skip("set DATA to a log of under a million answers: ", err)
	}
	split, _ := log.FoldSplit(1, 1)
	config, _ := model.Configure(model.Default, model.SizeOf(log), nil)
	for b.Loop() {
		c := &counter{Backend: cpu.New(0)}
		result, err := train.Run(b.Context(), train.Job{Log: log, Split: split, Config: config, Backend: c,
			SkipCurve: true})
		if err != nil {
			b.Fatal(err)
		}
		// The second member waits for the chooser's first epoch, and the first goes on from its last.
		chooser, second, first := c.networks[0], c.networks[1], c.networks[2]
		time := max(chooser.time+first.time, chooser.time/result.Epochs+second.time)
		b.ReportMetric(100*float64(chooser.work+second.work+first.work)/float64(cores*time), "%busy")
	}
}
