//go:build gpu

package gpu_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/gpu"
	"cldkt-gpu/gpu/emulator"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/model/wholegraph"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
	"cldkt-gpu/train"
)

// shortJob is a whole run on a few of the demo's learners: windows, carried state, validation and test.
func shortJob(t *testing.T, name string) train.Job {
	log, err := data.Demo(data.Options{})
	gpu.Must(t, err)
	definition, err := model.Lookup(name)
	gpu.Must(t, err)
	short := map[string]float64{"epochs": 2, "batch": 2, "window": 40, "dim": 32, "slots": 4, "members": 1, "refit": 0}
	config, err := model.Configure(name, model.SizeOf(log), definition.Among(short))
	gpu.Must(t, err)
	split := data.Split{Train: []int32{0, 1, 2}, Valid: []int32{3}, Test: []int32{4}}
	return train.Job{Log: log, Split: split, Config: config, Backend: gpu.Card(t)}
}

func finish(t *testing.T, job train.Job) *train.Result {
	t.Helper()
	result, err := train.Run(t.Context(), job)
	gpu.Must(t, err)
	return result
}

func TestTrainingMatchesTheCPU(t *testing.T) {
	for _, name := range model.Names() {
		t.Run(name, func(t *testing.T) {
			job := shortJob(t, name)
			got := finish(t, job)
			job.Backend = cpu.New(1)
			want := finish(t, job)
			for i, epoch := range want.Curve {
				if miss := math.Abs(float64(got.Curve[i].Loss - epoch.Loss)); !(miss < 1e-4) {
					t.Errorf("epoch %d has loss %g, want %g", epoch.Epoch, got.Curve[i].Loss, epoch.Loss)
				}
			}
			gpu.ExpectClose(t, got.TestScores, want.TestScores, 1e-4)
			if want.Trained.Curve != nil {
				gpu.ExpectClose(t, masteryOf(t, got, job.Log), masteryOf(t, want, job.Log), 1e-3)
			}
		})
	}
}

// Runs side by side, each with its members side by side, share one arena and get the bits of a run in turn.
func TestDefaultRunsSideBySideAllocateLittle(t *testing.T) {
	emulator.Require(t)
	job := shortJob(t, model.Default)
	var err error
	job.Config, err = model.Configure(model.Default, model.SizeOf(job.Log),
		map[string]float64{"epochs": 1, "batch": 2, "window": 40})
	gpu.Must(t, err)
	results := make([]*train.Result, 3)
	gpu.ExpectCounts(t, map[string]int{"cuMemAlloc_v2": 1, "cuMemHostAlloc": 1, "cuMemFree_v2": 0, "cuMemFreeHost": 0},
		func() {
			var group errgroup.Group
			for i := range results[1:] {
				group.Go(func() (err error) {
					job := job
					job.Beside = slices.Repeat([]ops.Backend{job.Backend}, 3)
					results[1+i], err = train.Run(t.Context(), job)
					return err
				})
			}
			gpu.Must(t, group.Wait())
			results[0] = finish(t, job)
		})
	for _, other := range results[1:] {
		gpu.ExpectClose(t, other.TestScores, results[0].TestScores, 0)
	}
}

func TestRunResumesAfterAFailedKernel(t *testing.T) {
	emulator.Require(t)
	job := shortJob(t, "dkvmn")
	want := finish(t, job)
	path := filepath.Join(t.TempDir(), "checkpoint")
	t.Run("the second epoch fails", func(t *testing.T) {
		emulator.Fail(t, "", 0, 0)
		failing := job
		failing.Progress = func(p train.Progress) {
			if p.EpochEnded {
				emulator.Set(t, "failing kernel", emulator.Get("kernels")+10)
			}
		}
		_, err := train.RunWithCheckpoints(t.Context(), failing, path)
		gpu.ExpectError(t, err, "cuda:0: a kernel failed")
	})
	var err error
	job.Resume, err = job.ReadCheckpoint(path)
	if job.Resume == nil {
		t.Fatalf("the first epoch left no checkpoint: %v", err)
	}
	gpu.ExpectClose(t, finish(t, job).TestScores, want.TestScores, 0)
}

func TestTheDefaultModelsWholeGraphAgreesWithTheReference(t *testing.T) {
	cases, err := wholegraph.Cases(model.Default)
	gpu.Must(t, err)
	for _, whole := range cases {
		_, err := conformance.Check(whole, gpu.Card(t), reference.New())
		gpu.Must(t, err)
	}
}

func TestTheDefaultStepHasFewLaunches(t *testing.T) {
	emulator.Require(t)
	cases, err := wholegraph.Cases(model.Default)
	gpu.Must(t, err)
	for _, whole := range cases {
		f := whole.Fixture()
		f.Capacity.Windows, f.Capacity.WindowLen = 8, 200
		s, before := gpu.Training(t, gpu.Card(t), f), emulator.Get("kernels")
		gpu.Must(t, s.Step(f.First, gpu.SomeUpdate))
		_, err := s.TakeLoss()
		gpu.Must(t, err)
		launches := emulator.Get("kernels") - before
		t.Logf("%s: %d launches", whole.Name, launches)
		if launches == 0 || launches > 26 {
			t.Error("want at most 26")
		}
	}
}

func masteryOf(t *testing.T, result *train.Result, log *data.Log) []float32 {
	m, err := live.ForMastery(result.Trained)
	gpu.Must(t, err)
	return m.Replay(log, 4).Mastery(time.Time{}, log.Skills...)
}
