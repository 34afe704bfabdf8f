// Package study runs every training that a command asks for: one fold or five, a comparison of models,
// or a search for settings.
//
// A command plans a list of Runs, and one Runner places them on devices, checkpoints and resumes them.
// They are kept either in a Folder, which the user names, or in a Store, under a key made of all that
// decides their result. That key lets machines that share a Store divide the work without talking to
// each other.
package study

import (
	"fmt"
	"path/filepath"
	"sync"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Data is a log and the splits that every model of a study is given.
type Data struct {
	Log    *data.Log
	Splits []data.Split
	// SkipFirst leaves each learner's first answer out of a comparison's figures.
	SkipFirst bool
	checksum  func() ([]byte, error)
}

// NewData takes splits that are already made.
func NewData(log *data.Log, splits ...data.Split) *Data {
	return &Data{Log: log, Splits: splits, checksum: sync.OnceValues(func() ([]byte, error) { return checksum(log) })}
}

// Split divides a log by each of the rules.
func Split(log *data.Log, rules ...data.Splitter) (*Data, error) {
	d := NewData(log)
	for _, rule := range rules {
		split, err := rule.Split(log)
		if err != nil {
			return nil, err
		}
		if len(d.Splits) > 0 && d.Splits[0].By.Cut == split.By.Cut {
			split.Past = d.Splits[0].Past // one copy serves every fold
		}
		d.Splits = append(d.Splits, split)
	}
	return d, nil
}

// configure sizes a model's defaults by what its training may read.
func (d *Data) configure(name string, changes map[string]float64) (model.Config, error) {
	return model.Configure(name, model.SizeOf(d.Splits[0].Known(d.Log)), changes)
}

// Tested is the answers that count in a split's figures.
func (d *Data) Tested(split data.Split) model.Selection {
	s := model.Tested(d.Log, split)
	if d.SkipFirst {
		return s.Skipping(func(skipped, _ int) int { return max(skipped, 1) })
	}
	return s
}

// Run is one training, and its result once the study has it.
type Run struct {
	Label  string
	Split  data.Split
	Config model.Config
	// Result is nil until the run is done or found.
	Result *Result

	data *Data
	// folder holds the run's checkpoint and model. Whatever keeps the run sets it.
	folder string
	// pilot, if set, is the run that this one must have a chance of beating in order to go on.
	pilot *Run
	// bestSoFar is what an interrupted run had to show, if anything.
	bestSoFar *model.Model
}

func (r *Run) job() train.Job {
	return train.Job{Log: r.data.Log, Split: r.Split, Config: r.Config, SkipCurve: r.isTrial()}
}

const checkpointName = "checkpoint.safetensors"

func (r *Run) checkpointPath() string { return filepath.Join(r.folder, checkpointName) }

func (r *Run) modelPath() string { return filepath.Join(r.folder, model.FileName) }

// isTrial is true of a run that is given no test learners.
func (r *Run) isTrial() bool { return len(r.Split.Test) == 0 }

func (r *Run) String() string {
	if r.isTrial() || r.Split.By.Fold == 0 {
		return r.Label
	}
	return fmt.Sprintf("%s fold %d", r.Label, r.Split.By.Fold)
}

// Missing returns the runs that have no result yet.
func Missing(runs []*Run) (missing []*Run) {
	for _, r := range runs {
		if r.Result == nil {
			missing = append(missing, r)
		}
	}
	return missing
}

// Work is about how many multiply-adds the runs take to train. It counts those that are done too, so that a command
// that goes on chooses the device that it began with.
func Work(runs []*Run) (total float64, err error) {
	byConfig := map[model.Config]float64{}
	for _, run := range runs {
		config := run.Config
		config.Seed = 0
		if _, known := byConfig[config]; !known {
			if byConfig[config], err = run.job().Work(); err != nil {
				return 0, err
			}
		}
		total += byConfig[config]
	}
	return total, nil
}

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
