package study

import (
	"cmp"
	"slices"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Comparison is models on the same folds.
type Comparison []*Entry

// Compare plans a comparison.
func (d *Data) Compare(specs []Spec) (c Comparison, err error) {
	for _, spec := range specs {
		entry, err := d.Enter(spec)
		if err != nil {
			return nil, err
		}
		c = append(c, entry)
	}
	return c, nil
}

// Runs lists the runs model by model, so that each shard gets its part of the slow ones.
func (c Comparison) Runs() (runs []*Run) {
	for _, entry := range c {
		runs = append(runs, entry.Runs...)
	}
	return runs
}

// Standing is one line of a comparison's table.
type Standing struct {
	Model    string       `json:"model"`
	Training string       `json:"training"`
	Config   model.Config `json:"config"`
	Summary
	// AgainstBest is nil for the best.
	AgainstBest *metrics.Difference `json:"against_best"`
}

// Standings ranks a finished comparison, the highest mean test AUC first.
func (c Comparison) Standings() (standings []Standing) {
	ranked := slices.Clone(c)
	slices.SortStableFunc(ranked, func(a, b *Entry) int { return cmp.Compare(b.Summary().Test.AUC, a.Summary().Test.AUC) })
	resampled := ranked.Bootstrap()
	for place, entry := range ranked {
		standing := Standing{Model: entry.Label, Training: entry.Training(), Config: entry.Config, Summary: entry.Summary()}
		if place > 0 {
			standing.AgainstBest = new(resampled[place].Less(&resampled[0]))
		}
		standings = append(standings, standing)
	}
	return standings
}

// Bootstrap resamples the test learners of a finished comparison.
func (c Comparison) Bootstrap() []metrics.Resampled {
	models := make([][]metrics.Test, len(c))
	for fold, run := range c[0].Runs {
		test := metrics.Test{Outcomes: run.data.Log.Outcomes(run.Split.Test)}
		for learner := range run.data.Log.RowsOf(run.Split.Test) {
			test.Learners = append(test.Learners, learner)
		}
		for i, entry := range c {
			test.P = entry.Runs[fold].Result.TestScores
			models[i] = append(models[i], test)
		}
	}
	return metrics.Bootstrap(models...)
}
