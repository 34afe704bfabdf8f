package train

import (
	"fmt"
	"maps"

	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/model"
)

var checkpointFormat = tensorfile.Format{Kind: "cldkt-gpu checkpoint", Version: 3}

// checkpoint is a State as its file holds it.
type checkpoint struct {
	State
	plan    plan
	version int
}

func (c *checkpoint) records() map[string]any {
	return map[string]any{"plan": &c.plan, "training": &c.Record, "networks": &c.Networks}
}

func (c *checkpoint) vectors() map[string]*[]float32 {
	vectors := map[string]*[]float32{"best": &c.Best}
	for i, n := range c.Networks {
		maps.Copy(vectors, n.vectors(fmt.Sprintf("network%d.", i)))
	}
	return vectors
}

func (n *Network) vectors(prefix string) map[string]*[]float32 {
	if n == nil {
		return nil
	}
	return map[string]*[]float32{prefix + "weights": &n.Buffers[0], prefix + "first_moments": &n.Buffers[1], prefix + "second_moments": &n.Buffers[2], prefix + "average": &n.Average}
}

func (c *checkpoint) write(path string) error {
	matrices := map[string]tensorfile.Matrix{}
	for name, vector := range c.vectors() {
		matrices[name] = tensorfile.Matrix{Rows: 1, Cols: len(*vector), Values: *vector}
	}
	return checkpointFormat.Write(path, tensorfile.Contents{Records: c.records(), Matrices: matrices})
}

func readCheckpoint(path string) (*checkpoint, error) {
	file, err := checkpointFormat.Read(path)
	if err != nil {
		return nil, err
	}
	c, decode := &checkpoint{version: file.Version}, (*checkpoint).decode
	if file.Version == 1 {
		decode = (*checkpoint).decodeFormat1
	}
	if err := decode(c, file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *checkpoint) decode(file *tensorfile.File) error {
	if err := file.Fill(tensorfile.Contents{Records: c.records()}); err != nil {
		return err
	}
	return fillVectors(file, c.vectors())
}

func fillVectors(file *tensorfile.File, vectors map[string]*[]float32) (err error) {
	for name, vector := range vectors {
		if *vector, err = file.Vector(name); err != nil {
			return err
		}
	}
	return nil
}

// decodeFormat1 reads a run that trained one network at a time: the finished members, and the one under way.
func (c *checkpoint) decodeFormat1(file *tensorfile.File) error {
	var underWay *Network
	var finished int
	err := file.Fill(tensorfile.Contents{Records: map[string]any{"plan": &c.plan, "training": &c.Record, "network": &underWay, "members": &finished}})
	if err != nil {
		return err
	}
	config, vectors := c.plan.Config, map[string]*[]float32{"best": &c.Best}
	c.Networks = make([]*Network, 1+config.Members)
	for i := range finished {
		c.Networks[1+i] = &Network{}
		vectors[fmt.Sprint("member", i)] = &c.Networks[1+i].Average
	}
	if underWay != nil {
		c.Networks[underWay.Seed>>32] = underWay
		maps.Copy(vectors, underWay.vectors(""))
	}
	err = fillVectors(file, vectors)
	if config.Refit == model.NoRefit && c.Networks[chooser] == nil {
		c.Networks[1] = &Network{Average: c.Best}
	}
	return err
}

// ReadCheckpoint returns the State in a file, or a Mismatch if another job wrote it.
func (j Job) ReadCheckpoint(path string) (*State, error) {
	c, err := readCheckpoint(path)
	if err != nil {
		return nil, err
	}
	return &c.State, j.plan().follows(c.plan)
}

// EarlierConfig returns the settings of a checkpoint in an earlier format, whose defaults were not today's.
func EarlierConfig(path string) (_ model.Config, earlier bool) {
	c, err := readCheckpoint(path)
	if err != nil {
		return model.Config{}, false
	}
	return c.plan.Config, c.version < checkpointFormat.Version
}

// StateOf returns the last State of the run that made a model, or nil if that run was interrupted. It
// returns a Mismatch if another job made the model.
func (j Job) StateOf(m *model.Model) (*State, error) {
	record := m.Training
	if err := j.plan().follows(newPlan(m.Config, m.Data, record.Split, record.Layout)); err != nil || record.Interrupted {
		return nil, err
	}
	state := &State{Record: record, Networks: []*Network{chooser: nil}}
	for _, weights := range m.Members {
		state.Networks = append(state.Networks, &Network{Average: weights})
	}
	return state, nil
}
