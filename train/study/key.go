package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// revision is part of every key. Raise it when the code of training, a stage or the features changes what
// a run gives.
const revision = 5

// key covers all that decides a run's result but the device, so that any machine can gather what others
// trained. Someone can edit a model and compare again: that model runs anew, and the others do not.
func (r *Run) key() (string, error) {
	m, err := model.New(r.Config, r.Split.Known(r.data.Log), r.Split.Train)
	if err != nil {
		return "", err
	}
	log, err := r.data.checksum()
	hash := sha256.New()
	describeGraph(hash, m.Graph())
	curve, curveErr := m.NewCurve()
	if err = cmp.Or(err, curveErr); curve != nil {
		describeGraph(hash, curve.Graph)
		fmt.Fprint(hash, curve.Weights)
	}
	fmt.Fprintln(hash, m.Recipe, m.Windowed(), encode.PartAnswers)
	if r.pilot != nil {
		fmt.Fprint(hash, filepath.Base(r.pilot.folder))
	}
	err = cmp.Or(err, binary.Write(hash, binary.LittleEndian, m.Graph().InitialWeights(uint64(r.Config.Seed))),
		json.NewEncoder(hash).Encode([]any{revision, log, r.Split, r.Config}))
	return fmt.Sprintf("%s-%x", r.Config.Model, hash.Sum(nil)[:10]), err
}

// checksum sums a log as it was read, so neither a file's name nor its format matters, and the options
// that it was read with do.
func checksum(log *data.Log) (sum []byte, err error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q %q %q", log.Protocol, log.Learners, log.Skills, log.Items)
	for _, column := range []any{log.Start, log.SetStart, log.SetSkills, log.SkillSet, log.Item, log.Time, log.Outcome} {
		fmt.Fprint(hash, binary.Size(column), ":")
		err = errors.Join(err, binary.Write(hash, binary.LittleEndian, column))
	}
	return hash.Sum(nil), err
}

func describeGraph(w io.Writer, graph *ops.Graph) {
	for _, node := range graph.Nodes {
		fmt.Fprintf(w, "%T %d", node.Op, node.Width)
		for _, in := range node.In {
			fmt.Fprint(w, " <", in.ID)
		}
		for _, p := range node.Op.Params() {
			fmt.Fprint(w, " ", p.Name)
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
