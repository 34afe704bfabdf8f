package study

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"cldkt-gpu/live"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Standing is one line of a comparison's table.
type Standing struct {
	Model    string       `json:"model"`
	Training string       `json:"training"`
	Config   model.Config `json:"config,omitzero"`
	Summary
	// Seeds has each seed's mean AUC over the folds.
	Seeds []metrics.Figure `json:"auc_by_seed"`
	// Tuned has each fold's search, if there was one.
	Tuned []Tuning    `json:"tuned,omitempty"`
	Ahead *live.Ahead `json:"ahead,omitempty"`
	// AgainstBest is nil for the best.
	AgainstBest *metrics.Difference `json:"against_best"`
}

// Tuning is how many trials a model had on one fold, and the settings that won.
type Tuning struct {
	Trials   int                `json:"trials"`
	Settings map[string]float64 `json:"settings"`
}

// Standings is a comparison's models, the highest mean test AUC first.
type Standings []Standing

// Standings ranks a finished comparison.
func (c Comparison) Standings() (standings Standings) {
	for _, entry := range c {
		for _, run := range entry.Runs {
			if run.data.SkipFirst || entry.outside() {
				run.measure(c[0].Config.Refit)
			}
		}
	}
	ranked := slices.Clone(c)
	slices.SortStableFunc(ranked, func(a, b *Entry) int { return cmp.Compare(b.Summary().Test.AUC, a.Summary().Test.AUC) })
	resampled := ranked.Bootstrap()
	for place, entry := range ranked {
		standing := Standing{Model: entry.Label, Training: entry.Training(), Config: entry.Config, Summary: entry.Summary(), Seeds: resampled[place].AUCs(), Ahead: entry.Ahead}
		for _, sweep := range entry.sweeps {
			won := Tuning{len(sweep.Trials), map[string]float64{}}
			for _, name := range sweep.Varied {
				won.Settings[name] = sweep.Ranked()[0].Settings[name]
			}
			standing.Tuned = append(standing.Tuned, won)
		}
		if place > 0 {
			standing.AgainstBest = new(resampled[place].Less(resampled[0], c.Pairs()))
		}
		standings = append(standings, standing)
	}
	return standings
}

// Pairs counts the intervals that must hold at once. The best is picked by the same figures, so any two models could
// have been set side by side.
func (c Comparison) Pairs() int { return len(c) * (len(c) - 1) / 2 }

// measure works out a run's figures from its scores. Predictions made elsewhere are taken to have had this refit.
func (r *Run) measure(refit int) {
	job := train.Job{Split: r.Split, Config: r.Config}
	if r.Config.Model == "" {
		job.Config.Refit = refit
	}
	past, known := r.Split.Known(r.data.Log), make([]bool, len(r.data.Log.Items))
	for _, row := range past.RowsOf(job.FinalLearners()) {
		if item := past.ItemOf(row); item >= 0 {
			known[item] = true
		}
	}
	r.Result.Test = new(r.data.Tested(r.Split).Measure(r.Result.TestScores, known).Evaluation)
}

func (r *Run) tested() iter.Seq[model.Prediction] {
	return r.data.Tested(r.Split).Among(r.Result.TestScores)
}

// Bootstrap resamples the test learners of a finished comparison.
func (c Comparison) Bootstrap() (models []metrics.Repeats) {
	// Every run of a fold has the same answers, so those are listed once.
	answers := make([]metrics.Test, len(c[0].Runs)/c[0].Seeds)
	for fold := range answers {
		t, run := &answers[fold], c[0].Runs[fold]
		for p := range run.tested() {
			t.Outcomes, t.Learners = append(t.Outcomes, run.data.Log.Outcome[p.Row]), append(t.Learners, p.Learner)
		}
	}
	var repeats [][]metrics.Test
	for _, entry := range c {
		for folds := range entry.bySeed() {
			tests := slices.Clone(answers)
			for fold, run := range folds {
				tests[fold].P = make([]float32, 0, len(tests[fold].Outcomes))
				for p := range run.tested() {
					tests[fold].P = append(tests[fold].P, p.P)
				}
			}
			repeats = append(repeats, tests)
		}
	}
	resampled := metrics.Bootstrap(repeats...)
	for _, entry := range c {
		models, resampled = append(models, resampled[:entry.Seeds]), resampled[entry.Seeds:]
	}
	return models
}

// Verdict says in one sentence what the intervals show.
func (s Standings) Verdict() string {
	if !(s[0].Test.AUC >= 0) {
		return "No model can be ranked, as a fold's test answers are all alike and have no AUC."
	}
	var level, behind []string
	for _, other := range s[1:] {
		if other.AgainstBest.Clear() {
			behind = append(behind, other.Model)
		} else {
			level = append(level, other.Model)
		}
	}
	best := fmt.Sprintf("%s has the highest AUC, %v", s[0].Model, s[0].Test.AUC)
	switch {
	case len(s) == 1:
		return fmt.Sprintf("%s has an AUC of %v, and no other model was run.", s[0].Model, s[0].Test.AUC)
	case level == nil:
		return fmt.Sprintf("%s, and is clearly ahead of %s.", best, list(behind, "and", "all %d others"))
	case behind == nil:
		return fmt.Sprintf("%s, but this data does not tell it from %s.", best, list(level, "or", "any of the %d others"))
	}
	return fmt.Sprintf("%s, and is clearly ahead of %s, but this data does not tell it from %s.", best, list(behind, "and", "%d others"), list(level, "or", ""))
}

// list names a few models, and counts many if it is told how.
func list(names []string, conjunction, counted string) string {
	last := len(names) - 1
	switch {
	case last == 0:
		return names[0]
	case last >= 3 && counted != "":
		return fmt.Sprintf(counted, len(names))
	}
	return fmt.Sprintf("%s %s %s", strings.Join(names[:last], ", "), conjunction, names[last])
}
