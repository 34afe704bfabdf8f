package study

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Status is how a run ended.
type Status string

// Only a sweep's trials are stored as Stopped or Diverged.
const (
	Finished Status = "finished"
	Stopped  Status = "stopped"
	Diverged Status = "diverged"
)

// Result is what is kept of a run. Its Seconds are its share of the device's time, so those of runs
// that went side by side add up to the wall time.
type Result struct {
	train.Result
	Status Status `json:"status"`
	// Hardware is the line that described the device.
	Hardware string `json:"hardware"`
	// Out is the run's folder. Unless it is a trial's, it holds the trained model.
	Out string `json:"out"`
}

var resultFormat = tensorfile.Format{Kind: "cldkt-gpu study run", Version: 1}

const resultFile, scoresTensor = "result.safetensors", "test_scores"

func (r *Result) records() map[string]any { return map[string]any{"result": r} }

func (r *Result) scores() tensorfile.Matrix {
	return tensorfile.Matrix{Rows: len(r.TestScores), Cols: 1, Values: r.TestScores}
}

// save writes the result last, and atomically: a run is stored once that file exists.
func (s *Study) save(run *Run, result *Result) error {
	result.Out = filepath.Join(s.Folder, run.key)
	if err := os.MkdirAll(result.Out, 0o755); err != nil {
		return err
	}
	matrices := map[string]tensorfile.Matrix{}
	if !run.isTrial() {
		matrices[scoresTensor] = result.scores()
		if err := result.Trained.Save(filepath.Join(result.Out, model.FileName)); err != nil {
			return err
		}
	}
	result.Trained = nil
	return resultFormat.Write(filepath.Join(result.Out, resultFile), result.records(), matrices)
}

// Load gives these runs the results that the folder holds. A damaged one is reported, and counts as missing.
func (s *Study) Load(runs []*Run) {
	for _, run := range Missing(runs) {
		result, err := s.read(run)
		if err == nil {
			run.Result = result
		} else if !errors.Is(err, fs.ErrNotExist) {
			s.printf("%v counts as not run: %v", run, err)
		}
	}
}

func (s *Study) read(run *Run) (*Result, error) {
	folder := filepath.Join(s.Folder, run.key)
	file, err := resultFormat.Read(filepath.Join(folder, resultFile))
	if err != nil {
		return nil, err
	}
	result := &Result{}
	err = file.Records(result.records())
	result.Out = folder
	if err != nil || run.isTrial() {
		return result, err
	}
	result.TestScores = make([]float32, len(train.Outcomes(run.log, run.Fold.Test)))
	return result, file.Fill(scoresTensor, result.scores())
}
