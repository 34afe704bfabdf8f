package runfolder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Begin readies the folder for these jobs, one for each part. When resuming, it gives each the state
// to go on from, if there is one, and refuses a folder that other jobs began.
func (f *Folder) Begin(jobs []train.Job) error {
	if f.mode != Resume {
		return f.removeCheckpoints()
	}
	checkpoints := f.holding(checkpointName)
	// Models beside checkpoints may be those of a run that is being overwritten.
	begun := checkpoints
	if len(begun) == 0 {
		begun = f.holding(model.FileName)
	}
	for _, place := range begun {
		if !slices.Contains(f.parts, place) {
			return fmt.Errorf("cannot resume %s: it was begun %s --cv", f.Path, map[bool]string{true: "without", false: "with"}[place == f.Path])
		}
	}
	for i, part := range f.parts {
		var err error
		if slices.Contains(checkpoints, part) {
			jobs[i].Resume, err = jobs[i].ReadCheckpoint(filepath.Join(part, checkpointName))
		} else if slices.Contains(begun, part) {
			jobs[i].Resume, err = finishedState(jobs[i], part)
		}
		if errors.As(err, new(train.Mismatch)) {
			return fmt.Errorf("cannot resume %s: %w", f.Path, err)
		} else if err != nil {
			return fmt.Errorf("cannot resume: %w; --overwrite starts again", err)
		}
	}
	return nil
}

func finishedState(job train.Job, part string) (*train.State, error) {
	m, err := model.Load(part)
	if err != nil {
		return nil, err
	}
	return job.StateOf(m)
}

// Train runs a part's job with checkpoints, and saves its model.
func (f *Folder) Train(ctx context.Context, part int, job train.Job) (*train.Result, error) {
	result, err := train.RunWithCheckpoints(ctx, job, filepath.Join(f.parts[part], checkpointName))
	if err != nil {
		return nil, err
	}
	return result, f.Save(part, result.Trained)
}

// Resumable reports whether the folder holds a checkpoint.
func (f *Folder) Resumable() bool { return len(f.holding(checkpointName)) > 0 }

// KeepBest saves the best epoch so far as the model of a part that was stopped, if it finished an epoch.
func (f *Folder) KeepBest(part int, job train.Job) error {
	if !slices.Contains(f.holding(checkpointName), f.parts[part]) {
		return nil
	}
	state, err := job.ReadCheckpoint(filepath.Join(f.parts[part], checkpointName))
	if err != nil {
		return err
	}
	m, err := job.BestSoFar(state)
	if err != nil {
		return err
	}
	return f.Save(part, m)
}
