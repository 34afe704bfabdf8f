package train

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

func TestNothingIsLearnedFromAfterTheCut(t *testing.T) {
	log := cohort{learners: 40, answers: 30, twoSkills: true}.log(t)
	split, err := log.TimeSplit(1, 1, data.Cut{Share: 0.7})
	if err != nil {
		t.Fatal(err)
	}
	// The other future has other questions and outcomes, a new item, and one answer for each learner.
	rng := rand.New(rand.NewPCG(5, 6))
	other := log.Until(func(learner int32) int {
		return min(split.Past.Count([]int32{learner})+1, log.Count([]int32{learner}))
	})
	other.Items = append(slices.Clone(log.Items), "met only after the cut")
	for i, learner := range split.Test {
		scramble(other, other.Start[learner+1]-1, rng)
		if i == 0 {
			other.Item[other.Start[learner+1]-1] = int32(len(log.Items))
		}
	}
	otherSplit, err := split.By.Split(other)
	if err != nil {
		t.Fatal(err)
	}
	forEachModel(t, func(t *testing.T, name string) {
		job := smallJob(t, name, log, map[string]float64{"refit": model.RefitOnward})
		job.Split = split
		want := mustRun(t, job)
		job.Log, job.Split = other, otherSplit
		got := mustRun(t, job)
		gotPrint, err := got.Trained.Fingerprint()
		if wantPrint, _ := want.Trained.Fingerprint(); err != nil || !slices.Equal(gotPrint, wantPrint) ||
			!reflect.DeepEqual(got.Curve, want.Curve) {
			t.Error("what follows the cut changed the model")
		}
		if want.Test.Answers != log.Len()-split.Past.Len() || got.Test.Answers != len(split.Test) ||
			!(got.Test.UnseenShare > 0) {
			t.Errorf("tested %+v, and in the other future %+v", want.Test.Metrics, got.Test.Metrics)
		}
	})
}
