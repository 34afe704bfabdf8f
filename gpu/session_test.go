//go:build gpu

package gpu

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"cldkt-gpu/cpu"
	"cldkt-gpu/gpu/emulator"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

var someUpdate = ops.Update{Number: 1, Rate: 0.01, LossScale: 0.1, Seed: 1}

func caseNamed(t testing.TB, name string) conformance.Case {
	t.Helper()
	cases := conformance.Cases()
	i := slices.IndexFunc(cases, func(c conformance.Case) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("no case is named %s", name)
	}
	return cases[i]
}

// training opens a session on a fixture, with its starting weights.
func training(t testing.TB, backend ops.Backend, f *conformance.Fixture) ops.Session {
	t.Helper()
	f.Capacity.Training = true
	s, err := backend.Open(f.Graph, f.Inputs, f.Capacity)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	must(t, s.Write(ops.Weights, f.Graph.InitialWeights(1)))
	return s
}

// expectCounts checks by how much some work moves the emulator's counters.
func expectCounts(t *testing.T, want map[string]int, work func()) {
	t.Helper()
	emulator.Require(t)
	before := map[string]int{}
	for name := range want {
		before[name] = emulator.Get(name)
	}
	work()
	for name, count := range want {
		if got := emulator.Get(name) - before[name]; got != count {
			t.Errorf("%s: %d, want %d", name, got, count)
		}
	}
}

func TestStepIsOneUploadAndOneLaunch(t *testing.T) {
	f := conformance.Quick().Fixture()
	s := training(t, card(t), f)
	const steps = 3
	s.(*session).feeder.lap = ringBatches
	expectCounts(t, map[string]int{
		"cuGraphLaunch": steps, "cuMemcpyHtoDAsync_v2": steps, "pinned bytes up": steps * (48 + 20*len(f.First)),
		"pageable bytes up": 0, "bytes down": 0, "cuEventSynchronize": 0, "cuMemAlloc_v2": 0, "cuMemsetD8Async": 0,
	}, func() {
		for range steps {
			must(t, s.Step(f.First, someUpdate))
		}
	})
	expectCounts(t, map[string]int{"kernels": steps * len(s.(*session).programs.train)}, func() {
		_, err := s.TakeLoss()
		must(t, err)
	})
	if allocations := testing.AllocsPerRun(3, func() { must(t, s.Step(f.First, someUpdate)) }); allocations > 0 {
		t.Errorf("a step allocates %v times", allocations)
	}
}

func TestBlendStaysOnTheCard(t *testing.T) {
	s := training(t, card(t), conformance.Quick().Fixture())
	expectCounts(t, map[string]int{"cuGraphLaunch": 1, "pinned bytes up": stepBytes, "bytes down": 0, "cuEventSynchronize": 0},
		func() { must(t, s.Blend(0.5)) })
}

// A run that is told to stop waits for what is queued.
func TestQueueHoldsLittleWork(t *testing.T) {
	for step, want := range map[time.Duration]int{0: ringBatches, time.Millisecond: ringBatches, 20 * time.Millisecond: 10, 3 * time.Second: 1} {
		lap := 1
		for range 5 {
			if lap = nextLap(lap, time.Duration(lap)*step); lap > want {
				t.Errorf("%d steps of %v are queued", lap, step)
			}
		}
		if lap != want {
			t.Errorf("steps of %v settle at %d in the queue, want %d", step, lap, want)
		}
	}
	f := conformance.Quick().Fixture()
	s := training(t, card(t), f)
	expectCounts(t, map[string]int{"cuEventSynchronize": 1}, func() {
		must(t, cmp.Or(s.Step(f.First, someUpdate), s.Step(f.First, someUpdate)))
	})
}

func TestPredictCopiesBackOnce(t *testing.T) {
	f := conformance.Quick().Fixture()
	s := training(t, card(t), f)
	s.(*session).feeder.lap = ringBatches
	expectCounts(t, map[string]int{
		"cuGraphLaunch": 2, "cuMemcpyDtoHAsync_v2": 1, "bytes down": 4 * (f.First.Rows() + f.Second.Rows()), "cuEventSynchronize": 2,
	}, func() { must(t, s.Predict([]ops.Batch{f.First, f.Second}, make([]float32, len(f.Inputs.Outcomes)))) })
}

// Three laps of the ring, and many refills of the room for logits, must lose no batch.
func TestLongQueues(t *testing.T) {
	defer func(most int) { mostKeptLogits = most }(mostKeptLogits)
	mostKeptLogits = 1
	f := caseNamed(t, "features/all").Fixture()
	f.Capacity.Windows, f.Capacity.WindowLen = 1, 3
	rows := len(f.Inputs.Outcomes)
	var batches []ops.Batch
	for i := range 3 * ringBatches {
		batches = append(batches, ops.Batch{{Start: int32(i * 7 % (rows - 3)), Len: int32(1 + i%3)}})
	}
	run := func(backend ops.Backend) []float32 {
		s, logits := training(t, backend, f), make([]float32, rows)
		for i, batch := range batches {
			must(t, s.Step(batch, ops.Update{Number: i + 1, Rate: 0.002, LossScale: 1}))
		}
		must(t, s.Predict(batches[:rows], logits))
		return logits
	}
	expectClose(t, run(card(t)), run(cpu.New(1)), 1e-4)
}

func expectClose(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d values, want %d", len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("value %d is %g, want %g", i, got[i], want[i])
		}
	}
}

func TestSessionsSideBySideGiveTheSameBits(t *testing.T) {
	backend, f := card(t), conformance.Quick().Fixture()
	weights := make([][]float32, 5)
	var running sync.WaitGroup
	for i := range weights {
		s := training(t, backend, f)
		weights[i] = make([]float32, f.Graph.Size)
		running.Go(func() {
			for _, err := range []error{s.Step(f.First, someUpdate), s.Step(f.Second, someUpdate), s.Read(ops.Weights, weights[i])} {
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	for _, other := range weights[1:] {
		expectClose(t, other, weights[0], 0)
	}
}

func TestLargeDataSetStreamsFromTheHost(t *testing.T) {
	backend, f := card(t), conformance.Quick().Fixture()
	logits := func() []float32 {
		values := make([]float32, len(f.Inputs.Outcomes))
		must(t, training(t, backend, f).Predict([]ops.Batch{f.First}, values))
		return values
	}
	want := logits()
	const room = 4 << 20
	emulator.Set(t, "memory", emulator.Get("allocated")+room)
	large := *f.Inputs
	large.Features = append(slices.Clone(large.Features), make([]int16, room)...)
	f.Inputs = &large
	expectClose(t, logits(), want, 0)
}

func TestBadTableGradientShows(t *testing.T) {
	for _, weight := range []float32{1e12, float32(math.NaN())} {
		f := caseNamed(t, "rowwise/unread-node").Fixture()
		s := training(t, card(t), f)
		weights := f.Graph.InitialWeights(1)
		f.Graph.Logit().Op.(ops.Linear).Weight.Of(weights)[0] = weight
		must(t, s.Write(ops.Weights, weights))
		must(t, s.Step(f.First, someUpdate))
		must(t, s.Read(ops.Weights, weights))
		if !slices.ContainsFunc(f.Graph.Params[0].Of(weights), func(w float32) bool { return math.IsNaN(float64(w)) }) {
			t.Errorf("a gradient of about %g left the table looking sound", weight)
		}
	}
}
