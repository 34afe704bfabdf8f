// Package study runs many trainings as one piece of work: a comparison of models, or a search for settings.
//
// Each finished run is stored in the study's folder, under a key made of all that decides its result.
// That one rule lets a study go on after an interruption, and lets machines that share the folder
// divide it between them without talking to each other.
package study

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// revision is part of every key. Raise it when training or the features change what a run gives.
const revision = 1

// Fold is a split with its number, which is 0 for one given as files.
type Fold struct {
	Number int
	data.Split
}

// Data is a log and the folds that every model of a study is given.
type Data struct {
	Log      *data.Log
	Folds    []Fold
	checksum []byte
}

// NewData sums the log as it was read, so neither a file's name nor its format matters, and the
// options that it was read with do.
func NewData(log *data.Log, folds []Fold) (*Data, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q %q %q", log.Protocol, log.Learners, log.Skills, log.Items)
	var err error
	for _, column := range []any{log.Start, log.SetStart, log.SetSkills, log.SkillSet, log.Item, log.Time, log.Outcome} {
		fmt.Fprint(hash, binary.Size(column), ":")
		err = errors.Join(err, binary.Write(hash, binary.LittleEndian, column))
	}
	return &Data{log, folds, hash.Sum(nil)}, err
}

// Run is one training, and its result once the study has it.
type Run struct {
	Label  string
	Fold   Fold
	Config model.Config
	// Result is nil until the run is done or found in the folder.
	Result *Result

	log *data.Log
	key string
	// pilot, if set, is the run that this one must have a chance of beating in order to go on.
	pilot *Run
}

func (d *Data) newRun(label string, fold Fold, config model.Config, pilot *Run) (*Run, error) {
	m, err := model.New(config, d.Log, fold.Train)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	hash := sha256.New()
	describeGraph(hash, m.Graph())
	if pilot != nil {
		fmt.Fprint(hash, pilot.key)
	}
	err = json.NewEncoder(hash).Encode([]any{revision, d.checksum, fold.Split, config})
	key := fmt.Sprintf("%s-%x", config.Model, hash.Sum(nil)[:10])
	return &Run{Label: label, Fold: fold, Config: config, log: d.Log, key: key, pilot: pilot}, err
}

// describeGraph lets someone edit a model and compare again: that model runs anew, and the others do not.
func describeGraph(w io.Writer, graph *ops.Graph) {
	for _, node := range graph.Nodes {
		fmt.Fprintf(w, "%T %d", node.Op, node.Width)
		for _, in := range node.In {
			fmt.Fprint(w, " <", in.ID)
		}
		if op := reflect.Indirect(reflect.ValueOf(node.Op)); op.Kind() == reflect.Struct {
			for _, field := range op.Fields() {
				if field.CanInt() || field.CanUint() || field.CanFloat() || field.Kind() == reflect.Bool {
					fmt.Fprint(w, " ", field)
				}
			}
		}
	}
	for _, p := range graph.Params {
		fmt.Fprintln(w, p.Name, p.Rows, p.Cols, p.RateScale, p.DecayScale)
	}
}

// isTrial is true of a run that is given no test learners.
func (r *Run) isTrial() bool { return len(r.Fold.Test) == 0 }

func (r *Run) String() string {
	if r.isTrial() || r.Fold.Number == 0 {
		return r.Label
	}
	return fmt.Sprintf("%s fold %d", r.Label, r.Fold.Number)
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
