package model

import (
	"cmp"
	"errors"
	"fmt"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/ops"
)

// Curve is the network that gives each of a learner's skills its forgetting curve.
type Curve struct {
	Graph   *ops.Graph
	Weights []float32
	Ranges  *encode.SkillRanges
}

const curvePrefix, curveRecord = "curve.", "curve_range"

// NewCurve returns the definition's curve before training, or nil if it has none.
func (m *Model) NewCurve() (*Curve, error) {
	if m.definition.Curve == nil {
		return nil, nil
	}
	net := m.newNet()
	inputs := reads{features.CurveColumns, m.IDs()[:SkillColumn+1]}
	if err := cmp.Or(net.record(m.definition.Curve), inputs.check(net.Graph)); err != nil {
		return nil, fmt.Errorf("the curve of the model %q cannot be used: %w", m.Config.Model, err)
	}
	return &Curve{net.Graph, net.InitialWeights(uint64(m.Config.Seed)), &encode.SkillRanges{}}, nil
}

func (c *Curve) stored() tensorfile.Contents {
	if c == nil {
		return tensorfile.Contents{}
	}
	return tensorfile.Contents{Records: map[string]any{curveRecord: c.Ranges},
		Matrices: matrices(curvePrefix, c.Graph, c.Weights)}
}

// loadCurve finds none in a file of format 1, nor in that of an interrupted run.
func (m *Model) loadCurve(file *tensorfile.File) (err error) {
	if len(file.Record(curveRecord)) == 0 {
		return nil
	}
	if m.Curve, err = m.NewCurve(); err == nil {
		err = file.Fill(m.Curve.stored())
	}
	if err == nil && (m.Curve == nil || !m.Curve.Ranges.Valid()) {
		return errors.New("its forgetting curve does not match its definition")
	}
	return err
}
