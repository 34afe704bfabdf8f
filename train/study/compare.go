package study

import (
	"cmp"
	"slices"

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
	AgainstBest *Difference  `json:"against_best"`
	Folds       []FoldResult `json:"folds"`
}

// FoldResult is a result with its fold's number.
type FoldResult struct {
	Fold int `json:"fold,omitempty"`
	*Result
}

// Standings ranks a finished comparison, the highest mean test AUC first.
func (c Comparison) Standings() (standings []Standing) {
	ranked := slices.Clone(c)
	slices.SortStableFunc(ranked, func(a, b *Entry) int { return cmp.Compare(b.Summary().Test.AUC, a.Summary().Test.AUC) })
	bootstrap := NewBootstrap(ranked...)
	for place, entry := range ranked {
		standing := Standing{Model: entry.Label, Training: entry.Training(), Config: entry.Config, Summary: entry.Summary()}
		if place > 0 {
			standing.AgainstBest = new(bootstrap.Difference(entry, ranked[0]))
		}
		for _, run := range entry.Runs {
			standing.Folds = append(standing.Folds, FoldResult{run.Fold.Number, run.Result})
		}
		standings = append(standings, standing)
	}
	return standings
}
