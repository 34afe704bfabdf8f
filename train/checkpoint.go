package train

import (
	"fmt"
	"slices"

	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/model"
)

var checkpointFormat = tensorfile.Format{Kind: "cldkt-gpu checkpoint", Version: 1}

// checkpoint is a State as its file holds it.
type checkpoint struct {
	State
	plan    plan
	members int
}

func (c *checkpoint) records() map[string]any {
	return map[string]any{"plan": &c.plan, "training": &c.Record, "network": &c.Network, "members": &c.members}
}

func (c *checkpoint) vectors() map[string]*[]float32 {
	vectors := map[string]*[]float32{"best": &c.Best}
	for i := range c.Members {
		vectors[fmt.Sprint("member", i)] = &c.Members[i]
	}
	if n := c.Network; n != nil {
		vectors["weights"], vectors["first_moments"], vectors["second_moments"] = &n.Buffers[0], &n.Buffers[1], &n.Buffers[2]
		vectors["average"] = &n.Average
	}
	return vectors
}

func (c *checkpoint) write(path string) error {
	matrices := map[string]tensorfile.Matrix{}
	for name, vector := range c.vectors() {
		matrices[name] = tensorfile.Matrix{Rows: 1, Cols: len(*vector), Values: *vector}
	}
	return checkpointFormat.Write(path, tensorfile.Contents{Records: c.records(), Matrices: matrices})
}

func (c *checkpoint) decode(file *tensorfile.File) error {
	err := file.Fill(tensorfile.Contents{Records: c.records()})
	if err != nil {
		return err
	}
	c.Members = make([][]float32, c.members)
	for name, vector := range c.vectors() {
		if *vector, err = file.Vector(name); err != nil {
			return err
		}
	}
	return nil
}

// ReadCheckpoint returns the State in a file, or a Mismatch if another job wrote it.
func (j Job) ReadCheckpoint(path string) (*State, error) {
	file, err := checkpointFormat.Read(path)
	if err != nil {
		return nil, err
	}
	var c checkpoint
	if err := c.decode(file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &c.State, j.plan().follows(c.plan)
}

// StateOf returns the last State of the run that made a model, or nil if that run was interrupted. It
// returns a Mismatch if another job made the model.
func (j Job) StateOf(m *model.Model) (*State, error) {
	record := m.Training
	if err := j.plan().follows(newPlan(m.Config, m.Data, record.Split, record.Layout)); err != nil || record.Interrupted {
		return nil, err
	}
	return &State{Record: record, Members: m.Members}, nil
}

// BestSoFar makes a model of the best epoch of a run that did not finish.
func (j Job) BestSoFar(state *State) (*model.Model, error) {
	m, err := model.New(j.Config, j.Log, j.Split.Train)
	if err != nil {
		return nil, err
	}
	if _, err := m.Fit(j.Log, j.Split.Train); err != nil {
		return nil, err
	}
	record := state.Record
	record.Members, record.Refit, record.Interrupted = 1, false, true
	j.complete(m, [][]float32{state.Best}, record)
	return m, nil
}

// snapshot copies all that later epochs change in place.
func (s *State) snapshot() State {
	copied := *s
	if s.Network != nil {
		n := *s.Network
		n.Average = slices.Clone(n.Average)
		for i := range n.Buffers {
			n.Buffers[i] = slices.Clone(n.Buffers[i])
		}
		copied.Network = &n
	}
	return copied
}
