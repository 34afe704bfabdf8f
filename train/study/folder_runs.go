package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Complete trains the runs that the folder was claimed for, and saves their models once all are done. If
// the context ends first, a run with no finished model in its place leaves its best so far.
func (f *Folder) Complete(ctx context.Context, runner *Runner, runs []*Run) error {
	for i, run := range runs {
		run.folder = f.homes[i]
	}
	finished, err := f.begin(runner, runs)
	if err != nil {
		return err
	}
	switch err = runner.do(ctx, runs, f); {
	case err == nil:
		for _, run := range runs {
			// A model that is only found again stays the very file that saved learners know.
			if !finished || f.states[run] == nil {
				err = cmp.Or(err, run.Result.Trained.Save(run.modelPath()))
			}
		}
		if err == nil {
			return f.tidy()
		}
	case errors.Is(err, context.Canceled) && f.Resumable():
		for _, run := range runs {
			if err := keepBest(run); err != nil {
				return err
			}
		}
		return err
	}
	if f.Resumable() && !errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%w; --resume goes on from the last checkpoint in %s", err, f.Path)
	}
	return err
}

// begin finds the state that each run goes on from, and whether those are finished models. It refuses a
// folder that other runs began.
func (f *Folder) begin(runner *Runner, runs []*Run) (finished bool, err error) {
	if f.mode != Resume {
		return false, f.removeCheckpoints()
	}
	// Models beside checkpoints may be those of a run that is being overwritten.
	begun := f.holding(checkpointName)
	if finished = len(begun) == 0; finished {
		begun = f.holding(model.FileName)
	}
	f.states = map[*Run]*train.State{}
	for _, place := range begun {
		i := slices.Index(f.homes, place)
		if i < 0 {
			return false, fmt.Errorf("cannot resume %s: it was begun %s --cv", f.Path, map[bool]string{true: "without", false: "with"}[place == f.Path])
		}
		state, err := stateOf(runs[i], finished)
		if errors.As(err, new(train.Mismatch)) {
			return false, fmt.Errorf("cannot resume %s: %w", f.Path, err)
		} else if err != nil {
			return false, fmt.Errorf("cannot resume: %w; --overwrite starts again", err)
		} else if state != nil {
			f.states[runs[i]] = state
		}
	}
	if len(f.states) > 0 {
		runner.printf("resuming %s", f.Path)
	} else {
		runner.printf("note: %s holds nothing to resume, so the run starts afresh", f.Path)
	}
	return finished, nil
}

func stateOf(run *Run, finished bool) (*train.State, error) {
	if !finished {
		return run.job().ReadCheckpoint(run.checkpointPath())
	}
	m, err := model.Load(run.modelPath())
	if err != nil {
		return nil, err
	}
	return run.job().StateOf(m)
}

func (f *Folder) resume(run *Run) (*train.State, error) { return f.states[run], nil }

// keep waits for the other runs, so that old and new models never lie side by side. Until then the
// checkpoint holds all that the result came from.
func (*Folder) keep(*Run, *Result) error { return nil }

// Resumable reports whether the folder holds a checkpoint.
func (f *Folder) Resumable() bool { return len(f.holding(checkpointName)) > 0 }

// keepBest saves what a stopped run has to show, unless that would replace a finished model.
func keepBest(run *Run) error {
	if old, err := model.Load(run.modelPath()); !errors.Is(err, fs.ErrNotExist) && (err != nil || !old.Training.Interrupted) {
		return nil
	}
	best := run.bestSoFar
	if run.Result != nil {
		best = run.Result.Trained
	}
	if best == nil {
		return nil
	}
	return best.Save(run.modelPath())
}

// EarlierSettings returns those of a run of this model that an earlier release left here to be resumed. Its
// defaults were not today's, so the same command would otherwise not go on with it.
func (f *Folder) EarlierSettings(name string) map[string]float64 {
	var config model.Config
	earlier := false
	if checkpoints := f.holding(checkpointName); f.mode == Resume && len(checkpoints) > 0 {
		config, earlier = train.EarlierConfig(filepath.Join(checkpoints[0], checkpointName))
	} else if m, err := model.Load(f.homes[0]); f.mode == Resume && err == nil {
		config, earlier = m.Config, m.Earlier()
	}
	settings := map[string]float64{}
	for _, s := range model.Settings {
		if earlier && config.Model == name && s.Name != "seed" {
			settings[s.Name] = s.Of(config)
		}
	}
	return settings
}
