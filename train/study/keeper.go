package study

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cldkt-gpu/internal/option"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Keeper gives each run a folder, and goes on from whatever that holds.
type Keeper struct {
	*Runner
	// Path has a folder for each run, named by its key, so that none is trained twice.
	Path string
	// Folder, if set, is used in place of Path. The user named it, so what it holds is never passed over.
	Folder *Folder
	// Redo ignores what is kept.
	Redo bool
}

// place gives runs their folders.
func (k *Keeper) place(runs ...*Run) error {
	for i, run := range runs {
		if run == nil || run.folder != "" {
			continue
		}
		if k.Folder != nil {
			run.folder = k.Folder.homes[i]
			continue
		}
		if err := k.place(run.pilot); err != nil {
			return err
		}
		key, err := run.key()
		if err != nil {
			return err
		}
		run.folder = filepath.Join(k.Path, key)
	}
	return nil
}

// Complete gives every run a result: the kept one, or else by training. The runs are on one log.
func (k *Keeper) Complete(ctx context.Context, runs []*Run) error {
	wanted, err := len(Missing(runs)), k.place(runs...)
	if err == nil && !k.Redo && k.Folder == nil {
		err = k.Load(runs)
	}
	if err != nil {
		return err
	}
	if found := wanted - len(Missing(runs)); found > 0 {
		k.printf("%d of %d runs are already in %s", found, wanted, k.Path)
	}
	if err := k.completePilots(ctx, Missing(runs)); err != nil {
		return err
	}
	var distinct []*Run
	first := map[string]*Run{}
	for _, run := range Missing(runs) {
		if first[run.folder] == nil {
			first[run.folder] = run
			distinct = append(distinct, run)
		}
	}
	if err := k.recall(distinct); err != nil {
		return err
	}
	if k.Folder != nil {
		// Old and new models never lie side by side. Until all are done, the checkpoints hold what they came from.
		return k.keepTogether(runs, k.do(ctx, distinct, func(*Run, *Result) error { return nil }))
	}
	err = k.do(ctx, distinct, keepResult)
	for _, run := range Missing(runs) {
		run.Result = first[run.folder].Result
	}
	return err
}

// completePilots has a shard that needs a pilot and does not find it train it too, so no shard waits for another.
func (k *Keeper) completePilots(ctx context.Context, runs []*Run) error {
	var pilots []*Run
	for _, run := range runs {
		if run.pilot != nil && run.pilot.Result == nil && !slices.Contains(pilots, run.pilot) {
			pilots = append(pilots, run.pilot)
		}
	}
	if len(pilots) == 0 {
		return nil
	}
	return k.Complete(ctx, pilots)
}

// recall finds the state that each run goes on from. One that is damaged, or of another run, is refused in a Folder.
// Under a key the user named no file and has nothing to lose, so the run starts afresh.
func (k *Keeper) recall(runs []*Run) error {
	if k.Redo {
		if k.Folder != nil {
			return k.Folder.removeCheckpoints()
		}
		return nil
	}
	modelsCount := k.Folder == nil || !k.Folder.Resumable()
	for _, run := range runs {
		left, fromModel, err := leftIn(run.folder, modelsCount)
		if left != nil {
			err = run.job().Identity().Follows(left.Identity)
		}
		switch {
		case err != nil && k.Folder != nil:
			return k.Folder.cannotResume(err)
		case err != nil:
			k.printf("%v starts afresh: %v", run, err)
		case left != nil:
			run.resume, run.saved = &left.State, fromModel
			k.printf("%v goes on from %s", run, run.folder)
		}
	}
	if k.Folder != nil && !slices.ContainsFunc(runs, func(run *Run) bool { return run.resume != nil }) {
		k.notef("%s holds nothing to resume, so the run starts afresh", k.Folder.Path)
	}
	return nil
}

// leftIn returns a folder's checkpoint or, failing that, the last one of its finished model. It is nil with neither.
func leftIn(folder string, modelCounts bool) (_ *train.Checkpoint, fromModel bool, _ error) {
	left, err := train.OpenCheckpoint(filepath.Join(folder, CheckpointName))
	if !errors.Is(err, fs.ErrNotExist) {
		return left, false, err
	}
	if !modelCounts {
		return nil, false, nil
	}
	m, err := model.Load(filepath.Join(folder, model.FileName))
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && m.Training.Interrupted:
		return nil, false, nil
	case err != nil:
		return nil, false, err
	}
	return train.CheckpointOf(m), true, nil
}

// saveModel leaves a model that was only found again the very file that saved learners know.
func (r *Run) saveModel(m *model.Model) error {
	if r.saved || r.isTrial() {
		return nil
	}
	return m.Save(r.modelPath())
}

// keepTogether ends the runs of a Folder, which have had this outcome.
func (k *Keeper) keepTogether(runs []*Run, outcome error) (err error) {
	switch resumable := k.Folder.Resumable(); {
	case outcome == nil:
		for _, run := range runs {
			err = cmp.Or(err, run.saveModel(run.Result.Trained))
		}
		if err == nil {
			return k.Folder.tidy()
		}
		outcome = err
	case errors.Is(outcome, context.Canceled) && resumable:
		for _, run := range runs {
			err = cmp.Or(err, run.keepBest())
		}
		return cmp.Or(err, outcome)
	}
	if k.Folder.Resumable() && !errors.Is(outcome, train.ErrDiverged) {
		return option.Errorf("%w; {Resume} goes on from the last checkpoint in %s", outcome, k.Folder.Path)
	}
	return outcome
}

// keepBest saves what a stopped run has to show, unless that would replace a finished model.
func (r *Run) keepBest() error {
	old, err := model.Load(r.modelPath())
	mayReplace := errors.Is(err, fs.ErrNotExist) || err == nil && old.Training.Interrupted
	best := r.bestSoFar
	if r.Result != nil {
		best = r.Result.Trained
	}
	if !mayReplace || best == nil {
		return nil
	}
	return best.Save(r.modelPath())
}

// keepResult writes the result after the model, and atomically: a run is kept once that file exists.
func keepResult(run *Run, result *Result) error {
	if err := run.saveModel(result.Trained); err != nil {
		return err
	}
	result.Trained = nil
	if err := resultFormat.Write(filepath.Join(run.folder, resultFile), result.contents()); err != nil {
		return err
	}
	os.Remove(run.checkpointPath()) // another shard may have done so
	return nil
}
