package study

import (
	"reflect"
	"slices"
	"testing"

	"cldkt-gpu/data"
)

func tuned(t *testing.T, d *Data) Comparison {
	c := must(d.Compare(must(ParseSpecs("logistic:decay=0.2,bkt", map[string]float64{"epochs": 3})),
		Terms{Seeds: 2, Trials: 3}))
	store := studyIn(t.TempDir(), 2)
	complete(t, store, c.Runs())
	if err := c.TrainWinners(t.Context(), store); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTuningGivesEveryModelTheSameTrialsOnEachFold(t *testing.T) {
	c := tuned(t, demo(1, 2))
	if len(c.Runs()) != 2*2*3 || slices.ContainsFunc(c.Runs(), func(r *Run) bool { return !r.isTrial() }) {
		t.Fatalf("there are %d trials", len(c.Runs()))
	}
	for _, entry := range c {
		for i, run := range entry.Runs {
			want := entry.sweeps[i%2].Ranked()[0].Config
			want.Seed, want.Members, want.Refit = 1+i/2, 2, 2
			if !reflect.DeepEqual(run.Config, want) || run.Result.Fold != 1+i%2 || run.Result.Seed != want.Seed ||
				want.Model == "logistic" && want.Decay != 0.2 {
				t.Errorf("%v has %+v, not %+v", run, run.Config, want)
			}
		}
	}
}

func TestTuningSeesNoTestAnswer(t *testing.T) {
	want, flipped := tuned(t, demo(1)), must(data.Demo(data.Options{}))
	for _, row := range flipped.RowsOf(demo(1).Splits[0].Test) {
		flipped.Outcome[row] ^= 1
	}
	for i, trial := range tuned(t, dataOf(flipped, 1)).Runs() {
		if other := want.Runs()[i]; !reflect.DeepEqual(trial.Config, other.Config) ||
			trial.Result.Valid != other.Result.Valid {
			t.Errorf("%v gave %+v, and %v %+v", trial, trial.Result.Valid, other, other.Result.Valid)
		}
	}
}
