package study

import (
	"slices"
	"testing"

	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
)

func tuned(t *testing.T, d *Data) Comparison {
	c := must(d.Compare(must(ParseSpecs("logistic:decay=0.2,bkt", map[string]float64{"epochs": 3})), Terms{Seeds: 2, Trials: 3}))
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
			if run.Config != want || run.Result.Fold != 1+i%2 || run.Result.Seed != want.Seed || want.Model == "logistic" && want.Decay != 0.2 {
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
		if other := want.Runs()[i]; trial.Config != other.Config || trial.Result.Valid != other.Result.Valid {
			t.Errorf("%v gave %+v, and %v %+v", trial, trial.Result.Valid, other, other.Result.Valid)
		}
	}
}

func TestTheVerdictClaimsOnlyWhatTheIntervalsShow(t *testing.T) {
	behind, level := &metrics.Difference{Low: -0.2, High: -0.1}, &metrics.Difference{Low: -0.2, High: 0.01}
	for want, gaps := range map[string][]*metrics.Difference{
		"a has an AUC of 0.8000, and no other model was run.":                                                    {},
		"a has the highest AUC, 0.8000, and is clearly ahead of all 4 others.":                                   {behind, behind, behind, behind},
		"a has the highest AUC, 0.8000, but this data does not tell it from b or c.":                             {level, level},
		"a has the highest AUC, 0.8000, and is clearly ahead of b and d, but this data does not tell it from c.": {behind, level, behind},
	} {
		s := Standings{{Model: "a"}}
		s[0].Test.AUC = 0.8
		for i, gap := range gaps {
			s = append(s, Standing{Model: string(rune('b' + i)), AgainstBest: gap})
		}
		if got := s.Verdict(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
