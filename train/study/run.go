// Package study runs every training that a command asks for: one fold or five, a comparison of models,
// or a search for settings.
//
// A command plans a list of Runs, and one Runner places them on devices, checkpoints and resumes them.
// One Keeper holds them, in a Folder that the user names or under a key made of all that decides their result.
// That key lets machines that share a file system divide the work without talking to each other.
package study

import (
	"fmt"
	"path/filepath"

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
}

// NewData takes splits that are already made.
func NewData(log *data.Log, splits ...data.Split) *Data {
	return &Data{Log: log, Splits: splits}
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
	// folder holds the run's checkpoint and model. The Keeper sets it.
	folder string
	// resume is what the run goes on from, if anything. saved says that it came from the finished model in folder.
	resume *train.State
	saved  bool
	// pilot, if set, is the run that this one must have a chance of beating in order to go on.
	pilot *Run
	// bestSoFar is what an interrupted run had to show, if anything.
	bestSoFar *model.Model
}

func (r *Run) job() train.Job {
	return train.Job{Log: r.data.Log, Split: r.Split, Config: r.Config, SkipCurve: r.isTrial()}
}

// CheckpointName is the checkpoint's file within a run's folder.
const CheckpointName = "checkpoint.safetensors"

func (r *Run) checkpointPath() string { return filepath.Join(r.folder, CheckpointName) }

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
	byConfig := map[string]float64{}
	for _, run := range runs {
		config := run.Config
		config.Seed = 0
		kind := fmt.Sprint(config)
		if _, known := byConfig[kind]; !known {
			if byConfig[kind], err = run.job().Work(); err != nil {
				return 0, err
			}
		}
		total += byConfig[kind]
	}
	return total, nil
}
