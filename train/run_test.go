package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func TestTrainingStopsEarlyAndKeepsTheBestEpoch(t *testing.T) {
	log := cohort{learners: 40, answers: 17, coinFlips: true}.log(t)
	job := smallJob(t, "cldkt", log, map[string]float64{"epochs": 100, "patience": 3})
	result := mustRun(t, job)
	if result.Epochs != result.BestEpoch+3 {
		t.Errorf("ran %d epochs with the best at %d", result.Epochs, result.BestEpoch)
	}
	kept := metrics.AUC(mustScore(t, result.Trained, log, job.Split.Valid), log.Outcomes(job.Split.Valid))
	for _, epoch := range result.Curve {
		if !(epoch.ValidAUC <= kept) {
			t.Errorf("epoch %d had AUC %v, but the model has %v", epoch.Epoch, epoch.ValidAUC, kept)
		}
	}
}

func TestADivergedRunSaysSo(t *testing.T) {
	job := smallJob(t, "cldkt", cohort{learners: 40, answers: 17}.log(t), map[string]float64{"rate": 1000})
	if _, err := Run(context.Background(), job); err == nil || !strings.Contains(err.Error(), "diverged") {
		t.Errorf("got %v", err)
	}
}

func TestMembersDifferAndProgressAddsUp(t *testing.T) {
	log := cohort{learners: 30, answers: 17}.log(t)
	for refit := range 3 {
		job := smallJob(t, model.Default, log, map[string]float64{"members": 3, "refit": float64(refit)})
		last := Progress{}
		job.Progress = func(now Progress) {
			if now.Done < last.Done {
				t.Errorf("progress fell from %v to %v", last.Done, now.Done)
			}
			last = now
		}
		members := mustRun(t, job).Trained.Members
		if len(members) != 3 || slices.Equal(members[0], members[1]) || slices.Equal(members[1], members[2]) {
			t.Errorf("refit %d: want three different members", refit)
		}
		if last.Done != last.Planned {
			t.Errorf("refit %d: ended at %+v", refit, last)
		}
	}
}

func TestALogInPartsScoresTheSameAndTrainsAsWell(t *testing.T) {
	log := cohort{learners: 150, answers: 27}.log(t)
	job := smallJob(t, model.Default, log, nil)
	whole := mustRun(t, job)
	defer func(usual int) { encode.PartAnswers = usual }(encode.PartAnswers)
	encode.PartAnswers = 300
	expectClose(t, "in parts", mustScore(t, whole.Trained, log, job.Split.Test), whole.TestScores, 1e-6)
	if auc := mustRun(t, job).Test.AUC; !(math.Abs(float64(auc-whole.Test.AUC)) < 0.02) {
		t.Errorf("AUC %v in parts and %v whole", auc, whole.Test.AUC)
	}
}

func TestAnEpochDealsEveryWindowOnceAndInOrder(t *testing.T) {
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s := &schedule{batch: 1 + rng.IntN(6)}
		for walk := range 1 + rng.Int32N(12) {
			s.walks = append(s.walks, nil)
			for step := range 1 + rng.Int32N(9) {
				s.walks[walk] = append(s.walks[walk], ops.Window{Start: step, Slot: walk})
			}
		}
		dealt := make([][]ops.Window, len(s.walks))
		for _, batch := range s.epoch(rng) {
			seen := map[int32]bool{}
			for _, window := range batch {
				dealt[window.Slot], seen[window.Slot] = append(dealt[window.Slot], window), true
			}
			if len(batch) == 0 || len(batch) > s.batch || len(seen) != len(batch) {
				t.Fatalf("seed %d: batch %v", seed, batch)
			}
		}
		if !slices.EqualFunc(dealt, s.walks, slices.Equal) {
			t.Fatalf("seed %d: dealt %v", seed, dealt)
		}
	}
}

// An average that looks back so many epochs has, after one, filled the same share whatever the parts.
func TestTheAverageCountsEpochsNotParts(t *testing.T) {
	log := cohort{learners: 150, answers: 27}.log(t)
	defer func(usual int) { encode.PartAnswers = usual }(encode.PartAnswers)
	for _, encode.PartAnswers = range []int{1 << 20, 500} {
		job := smallJob(t, "dkvmn", log, map[string]float64{"average": 2, "batch": 1})
		var filled []float64
		job.Checkpoint = func(s *State) error {
			if n := s.Networks[chooser]; n != nil {
				filled = append(filled, n.Averaged)
			}
			return nil
		}
		mustRun(t, job)
		if !(math.Abs(filled[0]-(1-math.Exp(-0.5))) < 0.025) {
			t.Errorf("in parts of %d answers, %v is filled", encode.PartAnswers, filled[0])
		}
	}
}

func TestAnEpochMustGainEnoughToCount(t *testing.T) {
	log := cohort{learners: 150, answers: 27}.log(t)
	for gain, first := range map[float64]bool{0: false, 0.5: true} {
		if r := mustRun(t, smallJob(t, "dkvmn", log, map[string]float64{"epochs": 4, "patience": 2,
			"gain": gain})); (r.BestEpoch == 1 && r.Epochs == 3) != first {
			t.Errorf("with a gain of %v, the best of %d epochs is %d", gain, r.Epochs, r.BestEpoch)
		}
	}
}

// The device is chosen by this estimate, before anything is trained.
func TestAJobsWorkIsAboutWhatItThenTrains(t *testing.T) {
	log := cohort{learners: 150, answers: 27}.log(t)
	for _, changes := range []map[string]float64{
		{"epochs": 3}, {"epochs": 20, "patience": 20, "members": 1, "refit": 0}, {"epochs": 1, "members": 4,
			"refit": 1},
	} {
		job := smallJob(t, model.Default, log, changes)
		epochs := 0
		job.Progress = func(p Progress) {
			if p.EpochEnded {
				epochs++
			}
		}
		trained := 3 * mustRun(t, job).Trained.Graph().Work() * float64(epochs*log.Count(job.FinalLearners()))
		if work, err := job.Work(); err != nil || work < trained/2.5 || work > 2.5*trained {
			t.Errorf("with %v the estimate is %.2g, and %.2g was trained (%v)", changes, work, trained, err)
		}
	}
}
