package study

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"cldkt-gpu/model"
)

// The most seeds, and trials on a fold, that a comparison gives a model.
const MaxSeeds, MaxTuning = 100, 1000

// Terms are what a comparison gives every model alike.
type Terms struct {
	Seeds int
	// Trials is how many settings each model tries on each fold, the first being its defaults. Zero tries none.
	Trials int
}

// Comparison is models on the same folds.
type Comparison []*Entry

// Compare plans a comparison. An ensemble and a refit lift any model, so each gets the default model's unless
// its spec says otherwise.
func (d *Data) Compare(specs []Spec, terms Terms) (c Comparison, err error) {
	ours, err := d.configure(model.Default, nil)
	if err != nil {
		return nil, err
	}
	for _, spec := range specs {
		changes := map[string]float64{"members": float64(ours.Members), "refit": float64(ours.Refit)}
		maps.Copy(changes, spec.Changes)
		spec.Changes = changes
		entry, err := d.Enter(spec, terms.Seeds)
		if err == nil && terms.Trials > 0 {
			err = d.planTuning(entry, spec, terms.Trials)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", spec.Label, err)
		}
		c = append(c, entry)
	}
	return c, nil
}

// planTuning searches each fold apart, since one fold's validation learners are another's test learners.
func (d *Data) planTuning(entry *Entry, spec Spec, trials int) error {
	search := Search{Model: spec.Model, Space: Space{}, Trials: trials, Seed: uint64(entry.Config.Seed)}
	for name, value := range spec.Changes {
		if err := search.Space.Set(spec.Model, name, strconv.FormatFloat(value, 'f', -1, 64)); err != nil {
			return err
		}
	}
	for fold, split := range d.Splits {
		sweep, err := d.sweep(search, split, fmt.Sprint(entry.Runs[fold], " "))
		if err != nil {
			return err
		}
		entry.sweeps = append(entry.sweeps, sweep)
	}
	return nil
}

// Runs lists what can start at once: the trials if there are any, and otherwise the models' runs. They come model
// by model, so that each shard gets its part of the slow ones.
func (c Comparison) Runs() (runs []*Run) {
	for _, entry := range c {
		for _, sweep := range entry.sweeps {
			runs = append(runs, sweep.Runs()...)
		}
		if entry.sweeps == nil && !entry.outside() {
			runs = append(runs, entry.Runs...)
		}
	}
	return runs
}

// TrainWinners follows Runs. It trains each tuned model with the settings that won on each fold.
func (c Comparison) TrainWinners(ctx context.Context, in *Keeper) error {
	var runs []*Run
	for _, entry := range c {
		for i := 0; entry.sweeps != nil && i < len(entry.Runs); i++ {
			run := entry.Runs[i]
			best, err := entry.sweeps[i%len(entry.sweeps)].winner()
			if err != nil {
				return fmt.Errorf("%v: %w", run, err)
			}
			seed := run.Config.Seed
			run.Config, runs = best.full, append(runs, run)
			run.Config.Seed = seed
		}
		entry.Config = entry.Runs[0].Config
	}
	return in.Complete(ctx, runs)
}
