package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
)

// revision is part of every key. Raise it when the code of training, a stage or the features changes what
// a run gives.
const revision = 5

// key is the run's identity with what the model's code makes of it, so that any machine can gather what others
// trained. Someone can edit a model and compare again: that model runs anew, and the others do not.
func (r *Run) key() (string, error) {
	m, err := model.New(r.Config, r.Split.Known(r.data.Log), r.Split.Train)
	if err != nil {
		return "", err
	}
	curve, err := m.NewCurve()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, m.Graph().Describe(), m.Recipe, m.Windowed(), encode.PartAnswers)
	if curve != nil {
		fmt.Fprintln(hash, curve.Graph.Describe(), curve.Weights)
	}
	if r.pilot != nil {
		fmt.Fprint(hash, filepath.Base(r.pilot.folder))
	}
	err = cmp.Or(binary.Write(hash, binary.LittleEndian, m.Graph().InitialWeights(uint64(r.Config.Seed))),
		json.NewEncoder(hash).Encode([]any{revision, r.job().Identity()}))
	return fmt.Sprintf("%s-%x", r.Config.Model, hash.Sum(nil)[:10]), err
}
