package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Search says what a sweep tries.
type Search struct {
	Model string
	Space Space
	// Trials is how many points to draw at random. At 0, a grid is tried whole.
	Trials int
	Seed   uint64
	// KeepPoor lets every trial run to its own end.
	KeepPoor bool
}

// Sweep is the trials of a search on one fold, whose test learners they are not given.
type Sweep struct {
	Trials []*Trial
	// Varied names the settings that differ between trials.
	Varied []string
	data   *Data
}

// Trial is one point of the space.
type Trial struct {
	Number   int
	Settings map[string]float64
	*Run
	// full has the ensemble and the refit, which a trial skips because they come after validation.
	full model.Config
}

// Sweep plans a search on the first fold. Its first trial, the one nearest the model's defaults, is the
// pilot that the others are measured against.
func (d *Data) Sweep(search Search) (*Sweep, error) { return d.sweep(search, d.Splits[0], "") }

func (d *Data) sweep(search Search, blind data.Split, labelPrefix string) (*Sweep, error) {
	defaults, err := d.configure(search.Model, nil)
	if err != nil {
		return nil, err
	}
	space, err := search.Space.orUsual(defaults)
	if err != nil {
		return nil, err
	}
	if slices.Contains(space.Varied(), "members") || slices.Contains(space.Varied(), "refit") {
		return nil, errors.New("members and refit cannot be swept: they come after validation, so it cannot judge them")
	}
	points, err := space.points(defaults, search.Trials, search.Seed)
	if err != nil {
		return nil, err
	}
	sweep := &Sweep{Varied: space.Varied(), data: d}
	blind.Test = nil
	var pilot *Run
	for i, settings := range points {
		trial := &Trial{Number: i + 1, Settings: settings}
		if trial.full, err = d.configure(search.Model, settings); err != nil {
			return nil, err
		}
		config, label := trial.full, fmt.Sprint(labelPrefix, "trial ", trial.Number)
		config.Members, config.Refit = 1, 0
		for _, name := range sweep.Varied {
			label += " " + name + "=" + trial.Value(name)
		}
		trial.Run = &Run{Label: label, Split: blind, Config: config, data: d, pilot: pilot}
		if i == 0 && !search.KeepPoor {
			pilot = trial.Run
		}
		sweep.Trials = append(sweep.Trials, trial)
	}
	return sweep, nil
}

// Value is a setting as a user would give it.
func (t *Trial) Value(name string) string { return strconv.FormatFloat(t.Settings[name], 'f', -1, 64) }

// Runs lists the trials' runs.
func (s *Sweep) Runs() (runs []*Run) {
	for _, trial := range s.Trials {
		runs = append(runs, trial.Run)
	}
	return runs
}

// Ranked orders the done trials: the finished ones first, by validation AUC and then by number.
func (s *Sweep) Ranked() []*Trial {
	order := []Status{Finished, Stopped, Diverged}
	ranked := slices.Clone(s.Trials)
	slices.SortStableFunc(ranked, func(a, b *Trial) int {
		return cmp.Or(slices.Index(order, a.Result.Status)-slices.Index(order, b.Result.Status),
			cmp.Compare(b.Result.Valid.AUC, a.Result.Valid.AUC))
	})
	return ranked
}

func (s *Sweep) winner() (*Trial, error) {
	best := s.Ranked()[0]
	if best.Result.Status != Finished {
		return nil, errors.New("every trial diverged: try lower rates")
	}
	if !(best.Result.Valid.AUC >= 0) {
		return nil, errors.New("the validation answers are all alike, so no AUC can choose between the trials")
	}
	return best, nil
}

// TestWinner trains the best trial again from the same seed, now with the test learners.
func (s *Sweep) TestWinner(ctx context.Context, in *Keeper) (*Run, error) {
	best, err := s.winner()
	if err != nil {
		return nil, err
	}
	winner := &Run{Label: "winner", Split: s.data.Splits[0], Config: best.full, data: s.data}
	return winner, in.Complete(ctx, []*Run{winner})
}

const (
	// paceEpochs is how many of the latest epochs give a trial's pace.
	paceEpochs = 2
	// nearEnough is the gap in AUC below which a trial is never stopped.
	nearEnough = 0.003
)

// hopeless is true of a trial that would stay behind the pilot even if it kept its pace for as many
// more epochs as either has had. Gains shrink, so that is generous. It reads only the trial's own
// epochs and the pilot's result: the verdict is the same in any order and on any shard.
func hopeless(done []model.Epoch, mostEpochs int, pilot *Result) bool {
	if len(done) <= paceEpochs || pilot.Status != Finished {
		return false
	}
	best := func(epochs []model.Epoch) metrics.Figure {
		return slices.MaxFunc(epochs, func(a, b model.Epoch) int {
			return cmp.Compare(a.ValidAUC, b.ValidAUC)
		}).ValidAUC
	}
	now := best(done)
	pace := (now - best(done[:len(done)-paceEpochs])) / paceEpochs
	ahead := min(mostEpochs-len(done), max(pilot.Epochs, len(done)))
	return now+pace*metrics.Figure(ahead) < pilot.Valid.AUC-nearEnough
}
