package study

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/train"
)

// Store keeps each run in a folder named by its key, so that none is trained twice.
type Store struct {
	*Runner
	Path string
	// Redo ignores what the store holds.
	Redo bool
}

var resultFormat = tensorfile.Format{Kind: "cldkt-gpu study run", Version: 1}

const resultFile = "result.safetensors"

func (r *Result) contents() tensorfile.Contents {
	return tensorfile.Contents{Records: map[string]any{"result": r},
		Matrices: map[string]tensorfile.Matrix{"test_scores": {Rows: len(r.TestScores), Cols: 1, Values: r.TestScores}}}
}

// place gives runs their folders.
func (s *Store) place(runs ...*Run) error {
	for _, run := range runs {
		if run == nil || run.folder != "" {
			continue
		}
		if err := s.place(run.pilot); err != nil {
			return err
		}
		key, err := run.key()
		if err != nil {
			return err
		}
		run.folder = filepath.Join(s.Path, key)
	}
	return nil
}

// Complete gives every run a result: the stored one, or else by training. The runs are on one log.
func (s *Store) Complete(ctx context.Context, runs []*Run) error {
	wanted, err := len(Missing(runs)), s.place(runs...)
	if err == nil && !s.Redo {
		err = s.Load(runs)
	}
	if err != nil {
		return err
	}
	missing := Missing(runs)
	if found := wanted - len(missing); found > 0 {
		s.printf("%d of %d runs are already in %s", found, wanted, s.Path)
	}
	// A shard that needs a pilot and does not find it trains it too, so no shard waits for another.
	var pilots []*Run
	for _, run := range missing {
		if run.pilot != nil && run.pilot.Result == nil && !slices.Contains(pilots, run.pilot) {
			pilots = append(pilots, run.pilot)
		}
	}
	if len(pilots) > 0 {
		if err := s.Complete(ctx, pilots); err != nil {
			return err
		}
	}
	var distinct []*Run
	first := map[string]*Run{}
	for _, run := range Missing(runs) {
		if first[run.folder] == nil {
			first[run.folder], distinct = run, append(distinct, run)
		}
	}
	err = s.do(ctx, distinct, s)
	for _, run := range Missing(runs) {
		run.Result = first[run.folder].Result
	}
	return err
}

// resume starts afresh from a damaged checkpoint: the user named no file here, and has nothing to lose.
func (s *Store) resume(run *Run) (*train.State, error) {
	state, err := run.job().ReadCheckpoint(run.checkpointPath())
	switch {
	case s.Redo || errors.Is(err, fs.ErrNotExist):
	case err != nil:
		s.printf("%v starts afresh: %v", run, err)
	default:
		s.printf("%v goes on from its checkpoint", run)
		return state, nil
	}
	return nil, os.MkdirAll(run.folder, 0o755)
}

// keep writes the result after the model, and atomically: a run is stored once that file exists.
func (s *Store) keep(run *Run, result *Result) error {
	if !run.isTrial() {
		if err := result.Trained.Save(run.modelPath()); err != nil {
			return err
		}
	}
	result.Trained = nil
	if err := resultFormat.Write(filepath.Join(run.folder, resultFile), result.contents()); err != nil {
		return err
	}
	os.Remove(run.checkpointPath()) // another shard may have done so
	return nil
}

// Load gives these runs the results that the store holds. A damaged one is reported, and counts as missing.
func (s *Store) Load(runs []*Run) error {
	if err := s.place(runs...); err != nil {
		return err
	}
	for _, run := range Missing(runs) {
		result := &Result{}
		result.TestScores = make([]float32, run.data.Log.Count(run.Split.Test))
		file, err := resultFormat.Read(filepath.Join(run.folder, resultFile))
		if err == nil {
			err = file.Fill(result.contents())
		}
		if err == nil {
			run.Result, result.Out = result, run.folder
		} else if !errors.Is(err, fs.ErrNotExist) {
			s.printf("%v counts as not run: %v", run, err)
		}
	}
	return nil
}
