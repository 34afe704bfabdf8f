package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/ops"
)

// FileName is the model's file within a run folder.
const FileName = "model.safetensors"

var format = tensorfile.Format{Kind: "cldkt-gpu model", Version: 4}

// memberPrefix starts the names of a member's tensors.
func memberPrefix(member int) string {
	if member == 0 {
		return ""
	}
	return fmt.Sprintf("member%d.", member)
}

func matrices(prefix string, graph *ops.Graph, weights []float32) map[string]tensorfile.Matrix {
	named := map[string]tensorfile.Matrix{}
	for _, p := range graph.Params {
		named[prefix+p.Name] = tensorfile.Matrix{Rows: p.Rows, Cols: p.Cols, Values: p.Of(weights)}
	}
	return named
}

// predicting is all that decides the model's predictions and mastery.
func (m *Model) predicting() tensorfile.Contents {
	all := []tensorfile.Contents{{Records: map[string]any{"config": &m.Config, "stride": &m.stride}}, m.Stored(),
		m.Curve.stored()}
	for member, weights := range m.Members {
		all = append(all, tensorfile.Contents{Matrices: matrices(memberPrefix(member), m.graph, weights)})
	}
	return tensorfile.Join(all...)
}

// origin is the rest, which says where the model came from.
func (m *Model) origin(fitted *data.StoredSeen) tensorfile.Contents {
	return tensorfile.Contents{
		Records: map[string]any{"training": &m.Training, "split": &m.Split},
		Blobs: map[string]*[]byte{"fitted_learners": &fitted.Learners, "fitted_histories": &fitted.Histories,
			"fitted_sketch": &fitted.Sketch, "fitted_answers": &fitted.Stretches},
	}
}

// Save writes the model to a file, atomically.
func (m *Model) Save(path string) error {
	return format.Write(path, tensorfile.Join(m.predicting(), m.origin(new(m.Fitted.Stored()))))
}

// PathIn returns the model's file in a run folder, and any other path as it is.
func PathIn(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, FileName)
	}
	return path
}

// Load opens a model file, or the one in a run folder.
func Load(given string) (*Model, error) {
	path := PathIn(given)
	if _, err := os.Stat(path); err != nil && path != given {
		if inside, _ := fs.Glob(os.DirFS(given), "*/"+FileName); len(inside) > 0 {
			return nil, fmt.Errorf("%s holds its models in folders: name one, such as %s",
				given, filepath.Join(given, filepath.Dir(inside[0])))
		}
	}
	file, err := format.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the model: %w", err)
	}
	m := &Model{}
	if err := m.decode(file); err != nil {
		return nil, fmt.Errorf("cannot open the model: %s: %w", path, err)
	}
	return m, nil
}

func (m *Model) decode(file *tensorfile.File) error {
	if err := file.Fill(tensorfile.Contents{Records: map[string]any{"config": &m.Config}}); err != nil {
		return err
	}
	if err := m.build(func(r encode.Recipe) (*encode.Pipeline, error) { return encode.Load(r, file) }); err != nil {
		return err
	}
	for len(m.Members) == 0 || file.Has(memberPrefix(len(m.Members))+m.graph.Params[0].Name) {
		m.Members = append(m.Members, make([]float32, m.graph.Size))
	}
	var fitted data.StoredSeen
	origin := m.origin(&fitted)
	m.opened = map[string]any{}
	for _, key := range file.Keys() {
		if origin.Records[key] == nil {
			m.opened[key] = file.Record(key)
		}
	}
	if file.Version == 1 {
		delete(origin.Records, "split")
		defer m.recallSplit()
	}
	weights := tensorfile.Contents{Matrices: m.predicting().Matrices}
	err := cmp.Or(file.Fill(weights), file.Fill(origin), m.loadStride(file), m.loadCurve(file))
	if err != nil {
		return err
	}
	m.Data = m.Data.ForModel() // earlier releases kept the notes
	m.Fitted, err = fitted.Seen()
	return err
}

// loadStride gives a file that does not record its stride the one that it was scored with.
func (m *Model) loadStride(file *tensorfile.File) error {
	switch file.Version {
	case 1, 2:
		m.stride = m.Config.Window
	case 3:
		m.stride = m.usualStride()
	default:
		if err := file.Fill(tensorfile.Contents{Records: map[string]any{"stride": &m.stride}}); err != nil {
			return err
		}
	}
	if m.stride < 1 || m.stride > m.Config.Window || m.stride < m.Config.Window && !m.Windowed() {
		return errors.New("its stride does not suit its window")
	}
	return nil
}

// recallSplit serves format 1, which has the split's name alone, and that only from train.
func (m *Model) recallSplit() {
	for _, kind := range []data.SplitKind{data.ByFolds, data.ByPaper} {
		for _, by := range (data.Splitter{Kind: kind, Seed: uint64(m.Config.Seed)}).EveryFold() {
			if by.String() == m.Training.Split {
				m.Split = by
			}
		}
	}
}

// Fingerprint differs between any two models that could predict differently. It reads a file's records
// as they were written, so that it outlasts changes to their Go types.
func (m *Model) Fingerprint() ([]byte, error) {
	hash, records, stages := sha256.New(), m.opened, tensorfile.Join(m.Stored(), m.Curve.stored()).Matrices
	if records == nil {
		records = m.predicting().Records
	}
	err := json.NewEncoder(hash).Encode(records)
	for _, name := range slices.Sorted(maps.Keys(stages)) {
		err = cmp.Or(err, binary.Write(hash, binary.LittleEndian, stages[name].Values))
	}
	for _, weights := range m.Members {
		err = cmp.Or(err, binary.Write(hash, binary.LittleEndian, weights))
	}
	return hash.Sum(nil), err
}
