package train

import (
	"fmt"
	"maps"

	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/model"
)

var checkpointFormat = tensorfile.Format{Kind: "cldkt-gpu checkpoint", Version: 3}

// Checkpoint is a State, and the run that it is of.
type Checkpoint struct {
	State
	Identity Identity
}

func (c *Checkpoint) records() map[string]any {
	return map[string]any{"plan": &c.Identity, "training": &c.Record, "networks": &c.Networks}
}

func (c *Checkpoint) vectors() map[string]*[]float32 {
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
	return map[string]*[]float32{prefix + "weights": &n.Buffers[0], prefix + "first_moments": &n.Buffers[1],
		prefix + "second_moments": &n.Buffers[2], prefix + "average": &n.Average}
}

func (c *Checkpoint) write(path string) error {
	matrices := map[string]tensorfile.Matrix{}
	for name, vector := range c.vectors() {
		matrices[name] = tensorfile.Matrix{Rows: 1, Cols: len(*vector), Values: *vector}
	}
	return checkpointFormat.Write(path, tensorfile.Contents{Records: c.records(), Matrices: matrices})
}

// OpenCheckpoint reads a file of any version.
func OpenCheckpoint(path string) (*Checkpoint, error) {
	file, err := checkpointFormat.Read(path)
	if err != nil {
		return nil, err
	}
	c, decode := &Checkpoint{}, (*Checkpoint).decode
	if file.Version == 1 {
		decode = (*Checkpoint).decodeFormat1
	}
	if err := decode(c, file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *Checkpoint) decode(file *tensorfile.File) error {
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
func (c *Checkpoint) decodeFormat1(file *tensorfile.File) error {
	var underWay *Network
	var finished int
	err := file.Fill(tensorfile.Contents{
		Records: map[string]any{"plan": &c.Identity, "training": &c.Record, "network": &underWay, "members": &finished},
	})
	if err != nil {
		return err
	}
	config, vectors := c.Identity.Config, map[string]*[]float32{"best": &c.Best}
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
	c, err := OpenCheckpoint(path)
	if err != nil {
		return nil, err
	}
	return &c.State, j.Identity().Follows(c.Identity)
}

// CheckpointOf is the last one of the run that made a finished model.
func CheckpointOf(m *model.Model) *Checkpoint {
	c := &Checkpoint{State: State{Record: m.Training, Networks: []*Network{chooser: nil}}}
	c.Identity = newIdentity(m.Config, m.Data, m.Training.Split, m.Training.Layout)
	for _, weights := range m.Members {
		c.Networks = append(c.Networks, &Network{Average: weights})
	}
	return c
}
