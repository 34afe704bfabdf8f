package study

import (
	"errors"
	"io/fs"
	"path/filepath"

	"cldkt-gpu/internal/tensorfile"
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
	Fold   int    `json:"fold,omitempty"`
	Seed   int    `json:"seed"`
	Status Status `json:"status"`
	// Hardware is the line that described the device.
	Hardware string `json:"hardware"`
	// Out is the run's folder. Unless it is a trial's, it holds the trained model.
	Out string `json:"out"`
}

var resultFormat = tensorfile.Format{Kind: "cldkt-gpu study run", Version: 1}

const resultFile = "result.safetensors"

func (r *Result) contents() tensorfile.Contents {
	return tensorfile.Contents{Records: map[string]any{"result": r},
		Matrices: map[string]tensorfile.Matrix{"test_scores": {Rows: len(r.TestScores), Cols: 1, Values: r.TestScores}}}
}

// Load gives these runs the results that are kept under their keys. A damaged one is reported, and counts as missing.
func (k *Keeper) Load(runs []*Run) error {
	if err := k.place(runs...); err != nil {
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
			k.printf("%v counts as not run: %v", run, err)
		}
	}
	return nil
}
