package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"cldkt-gpu/internal/tensorfile"
)

// FileName is the model's file within a run folder.
const FileName = "model.safetensors"

var format = tensorfile.Format{Kind: "cldkt-gpu model", Version: 1}

func (m *Model) records() map[string]any {
	return map[string]any{"config": &m.Config, "data": &m.Data, "skills": &m.Skills, "items": &m.Items, "common_items": &m.CommonItems,
		"mean_logit": &m.Difficulties.Mean, "mastery": &m.Mastery, "range": &m.Range, "neighbours": &m.Neighbours, "training": &m.Training}
}

// memberPrefix starts the names of a member's tensors.
func memberPrefix(member int) string {
	if member == 0 {
		return ""
	}
	return fmt.Sprintf("member%d.", member)
}

func (m *Model) matrices() map[string]tensorfile.Matrix {
	matrices := map[string]tensorfile.Matrix{}
	if tallies := m.Difficulties.Tallies; len(tallies) > 0 {
		matrices["difficulties"] = tensorfile.Matrix{Rows: len(tallies) / 2, Cols: 2, Values: tallies}
	}
	for member, weights := range m.Members {
		for _, p := range m.graph.Params {
			matrices[memberPrefix(member)+p.Name] = tensorfile.Matrix{Rows: p.Rows, Cols: p.Cols, Values: p.Of(weights)}
		}
	}
	return matrices
}

// Save writes the model to a file, atomically.
func (m *Model) Save(path string) error { return format.Write(path, m.records(), m.matrices()) }

// Load opens a model file, or the one in a run folder.
func Load(path string) (*Model, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		inside, _ := fs.Glob(os.DirFS(path), "*/"+FileName)
		if _, err := os.Stat(filepath.Join(path, FileName)); err != nil && len(inside) > 0 {
			return nil, fmt.Errorf("%s holds its models in folders: name one, such as %s", path, filepath.Join(path, filepath.Dir(inside[0])))
		}
		path = filepath.Join(path, FileName)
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
	if err := file.Records(m.records()); err != nil {
		return err
	}
	if err := m.build(); err != nil {
		return err
	}
	if m.usesDifficulties() {
		m.Difficulties = *m.blankDifficulties()
		if !m.Mastery.Valid() {
			return errors.New("its mastery stage has the wrong number of weights")
		}
	}
	if !m.Range.fits(m.definition.Features) {
		return errors.New("its ranges do not match its features")
	}
	for len(m.Members) == 0 || file.Has(memberPrefix(len(m.Members))+m.graph.Params[0].Name) {
		m.Members = append(m.Members, make([]float32, m.graph.Size))
	}
	for name, matrix := range m.matrices() {
		if err := file.Fill(name, matrix); err != nil {
			return err
		}
	}
	return nil
}
