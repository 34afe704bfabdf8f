package train

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func TestNetworksSideBySideGiveTheBitsOfOneAfterAnother(t *testing.T) {
	log := cohort{learners: 40, answers: 27}.log(t)
	for refit := range 3 {
		job := smallJob(t, model.Default, log, map[string]float64{"members": 3, "refit": float64(refit), "epochs": 9,
			"patience": 2})
		want := mustRun(t, job)
		for _, beside := range []int{1, 4} {
			var states []*State
			job.Beside = slices.Repeat([]ops.Backend{cpu.New(3)}, beside)
			job.Checkpoint = func(s *State) error {
				states = append(states, s)
				return nil
			}
			got := []*Result{mustRun(t, job)}
			// Which networks a checkpoint finds under way is a matter of chance.
			for _, state := range states[:len(states):len(states)] {
				resumed := job
				resumed.Resume, resumed.Checkpoint = state, nil
				got = append(got, mustRun(t, resumed))
			}
			for i, r := range got {
				if !reflect.DeepEqual(r.Trained.Members, want.Trained.Members) ||
					!slices.Equal(r.Trained.Curve.Weights, want.Trained.Curve.Weights) ||
					!slices.Equal(r.TestScores, want.TestScores) {
					t.Fatalf("refit %d with %d beside gave other bits from checkpoint %d", refit, beside, i)
				}
			}
		}
	}
}

func TestValidationOutcomesReachTheMembersButNotTheChooser(t *testing.T) {
	log := cohort{learners: 60, answers: 27}.log(t)
	job := smallJob(t, model.Default, log, map[string]float64{"epochs": 1, "refit": model.RefitOnward})
	var best [][]float32
	job.Checkpoint = func(s *State) error {
		best = append(best, s.Best)
		return nil
	}
	want := mustRun(t, job)
	job.Log = rewritten(log)
	for _, answer := range log.RowsOf(job.Split.Valid) {
		job.Log.Outcome[answer] ^= 1
	}
	got := mustRun(t, job)
	if !slices.Equal(best[0], best[len(best)-1]) {
		t.Error("they changed the network that they judge")
	}
	for i, member := range got.Trained.Members {
		if slices.Equal(member, want.Trained.Members[i]) {
			t.Errorf("member %d did not learn from them", i+1)
		}
	}
}

// stuck is a back end whose steps outlast the test.
type stuck struct {
	ops.Backend
	ops.Session
	entered func()
	release <-chan struct{}
}

func (s stuck) Open(g *ops.Graph, in *ops.Inputs, c ops.Capacity) (_ ops.Session, err error) {
	s.Session, err = s.Backend.Open(g, in, c)
	return s, err
}

func (s stuck) Step(ops.Batch, ops.Update) error {
	s.entered()
	<-s.release
	return nil
}

func TestARunThatIsToldToStopDoesNotWaitForALongStep(t *testing.T) {
	job := smallJob(t, model.Default, cohort{learners: 30, answers: 17}.log(t), nil)
	ctx, stop := context.WithCancel(t.Context())
	job.Backend = stuck{Backend: job.Backend, entered: stop, release: t.Context().Done()}
	if _, err := Run(ctx, job); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheCPUKnowsWhatASessionWillTake(t *testing.T) {
	log := cohort{learners: 30, answers: 17}.log(t)
	for _, name := range []string{model.Default, "cldkt", "dkvmn", "dkt"} {
		m, err := model.New(smallJob(t, name, log, map[string]float64{"dim": 64, "slots": 20}).Config, log,
			log.Everyone())
		if err != nil {
			t.Fatal(err)
		}
		backend, capacity := cpu.New(2), ops.Capacity{Windows: 32, WindowLen: 400, Slots: 30, Training: true}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		session, err := backend.Open(m.Graph(), &ops.Inputs{}, capacity)
		runtime.ReadMemStats(&after)
		if err != nil {
			t.Fatal(err)
		}
		session.Close()
		if said, took := backend.(*cpu.Backend).Needs(m.Graph(), nil, capacity), after.TotalAlloc-
			before.TotalAlloc; math.Abs(float64(said)/float64(took)-1) > 0.2 {
			t.Errorf("%s: said %d bytes and took %d", name, said, took)
		}
	}
}

func TestASizeThatCannotFitIsRefusedWithWhatToLower(t *testing.T) {
	job := smallJob(t, model.Default, cohort{learners: 30, answers: 17}.log(t), nil)
	choice := device.Choice{Backends: []ops.Backend{cpu.New(64)}}
	demand, err := job.Demand()
	if lanes, lanesErr := choice.Lanes(demand); err != nil || lanesErr != nil || len(lanes) < 3 {
		t.Fatalf("a small job has %d lanes: %v, %v", len(lanes), err, lanesErr)
	}
	demand.Sessions[0].WindowLen = 1 << 30
	if _, err := choice.Lanes(demand); !errors.Is(err, device.ErrTooLarge) || !strings.Contains(err.Error(), "window") {
		t.Errorf("got %v", err)
	}
}
