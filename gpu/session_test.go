//go:build gpu

package gpu

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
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

func TestManyStepsAreOneUploadAndFewReplays(t *testing.T) {
	f := caseNamed(t, "loss/saturated").Fixture()
	s := training(t, card(t), f)
	const steps = 2*16 + 4 + 1
	s.(*session).queue.lap = mostLap
	run := func() {
		for range steps {
			must(t, cmp.Or(s.Blend(0.5), s.Step(f.First, someUpdate)))
		}
		must(t, s.(*session).run(s.(*session).queue.finish))
	}
	const replays = 4
	expectCounts(t, map[string]int{
		"cuGraphLaunch": replays, "kernels": steps*len(s.(*session).train.program) + replays,
		"cuMemcpyHtoDAsync_v2": 1, "pinned bytes up": 8 + steps*(56+roundUp(12*f.Capacity.Windows, 8)),
		"pageable bytes up": 0, "bytes down": 0, "cuEventSynchronize": 1, "cuMemAlloc_v2": 0, "cuMemsetD8Async": 0,
	}, run)
	expectCounts(t, map[string]int{"cuGraphCreate": 0}, func() {
		if allocations := testing.AllocsPerRun(3, func() { must(t, s.Step(f.First, someUpdate)) }); allocations > 0 {
			t.Errorf("a step allocates %v times", allocations)
		}
	})
}

// The laps are sized by the clock, so no bit may depend on them.
func TestAnyLapGivesTheBitsOfOneStepAtATime(t *testing.T) {
	backend, f := card(t), caseNamed(t, "model/odd").Fixture()
	run := func(longest int) (buffers []float32) {
		s, rng := training(t, backend, f), rand.New(rand.NewPCG(1, 2))
		queue := &s.(*session).queue
		for i := range 24 {
			queue.lap = longest
			batch, update := []ops.Batch{f.First, f.Second}[rng.IntN(2)], someUpdate
			update.Number, update.Seed = i+1, rng.Uint64()
			must(t, s.Step(batch, update))
			for range rng.IntN(2) * (1 + i/22) {
				must(t, s.Blend(rng.Float32()))
			}
		}
		for _, buffer := range []ops.Buffer{ops.Weights, ops.Average} {
			values := make([]float32, f.Graph.Size)
			must(t, s.Read(buffer, values))
			buffers = append(buffers, values...)
		}
		return buffers
	}
	want := run(1)
	expectClose(t, run(5), want, 0)
	expectClose(t, run(100), want, 0)
}

// A run that is told to stop waits for what was sent.
func TestALapHoldsLittleWork(t *testing.T) {
	for step, want := range map[time.Duration]int{time.Millisecond: 100, 20 * time.Millisecond: 5, 3 * time.Second: 1} {
		lap := 1
		for range 5 {
			lap = nextLap(lap, step)
			if lap > want {
				t.Errorf("%d steps of %v are queued", lap, step)
			}
		}
		if lap != want {
			t.Errorf("steps of %v settle at %d in the queue, want %d", step, lap, want)
		}
	}
	f := conformance.Quick().Fixture()
	s := training(t, card(t), f)
	must(t, cmp.Or(s.Blend(1), s.Read(ops.Average, make([]float32, f.Graph.Size)))) // says nothing of a step's time
	expectCounts(t, map[string]int{"cuGraphLaunch": 1}, func() {
		must(t, cmp.Or(s.Step(f.First, someUpdate), s.Step(f.First, someUpdate), s.Close()))
	})
}

func TestPredictCopiesBackOnce(t *testing.T) {
	f := conformance.Quick().Fixture()
	s := training(t, card(t), f)
	s.(*session).queue.lap = mostLap
	expectCounts(t, map[string]int{
		"cuGraphLaunch": 2, "cuMemcpyDtoHAsync_v2": 1, "bytes down": 4 * (f.First.Rows() + f.Second.Rows()),
		"cuEventSynchronize": 2,
	}, func() { must(t, s.Predict([]ops.Batch{f.First, f.Second}, make([]float32, len(f.Inputs.Outcomes)))) })
}

// Several laps, and many refills of the room for logits, must lose no batch.
func TestLongQueues(t *testing.T) {
	defer func(most int) { mostKeptLogits = most }(mostKeptLogits)
	mostKeptLogits = 1
	f := caseNamed(t, "features/all").Fixture()
	f.Capacity.Windows, f.Capacity.WindowLen = 1, 3
	rows := len(f.Inputs.Outcomes)
	var batches []ops.Batch
	for i := range 3 * mostLap / 2 {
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
			for _, err := range []error{s.Step(f.First, someUpdate), s.Step(f.Second, someUpdate),
				s.Read(ops.Weights, weights[i])} {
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

func TestAWindowOf50IsOneStretchOfResidualRows(t *testing.T) {
	f := caseNamed(t, "resblock/stack-seams").Fixture()
	for window, want := range map[int]int{50: 1, 64: 1, 65: 2, 106: 2, 107: 3, 200: 5} {
		f.Capacity.WindowLen = window
		found := 0
		for _, l := range training(t, card(t), f).(*session).train.program {
			if strings.HasPrefix(l.kernel, "resblock") && l.grid[1] == want {
				found++
			}
		}
		if found != 2 {
			t.Errorf("a window of %d is not %d stretches each way", window, want)
		}
	}
}
