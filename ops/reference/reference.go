// Package reference is the oracle that the other back ends are checked against: slow, plain and in
// float64.
//
// No derivative of an operation is written here. Arithmetic is stated as a formula, which gorgonia
// evaluates and differentiates; a tape chains the formulas and moves elements between them. A
// recurrence reuses the formulas of one step, because gorgonia compiles an unrolled one too slowly.
package reference

import (
	"errors"
	"fmt"

	"cldkt-gpu/ops"
)

// New returns the reference back end.
func New() ops.Backend { return backend{} }

var errNotTraining = errors.New("the session was not opened for training")

type backend struct{}

func (backend) Name() string { return "reference" }

func (backend) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (ops.Session, error) {
	s := &session{graph: graph, inputs: inputs, capacity: capacity, programs: programs{}}
	s.buffers = map[ops.Buffer][]float64{
		ops.Weights: make([]float64, graph.Size),
		ops.State:   make([]float64, capacity.Slots*graph.StateWidth),
	}
	if capacity.Training {
		for _, buffer := range []ops.Buffer{ops.Gradients, ops.FirstMoments, ops.SecondMoments, ops.Average} {
			s.buffers[buffer] = make([]float64, graph.Size)
		}
	}
	return s, nil
}

type session struct {
	graph    *ops.Graph
	inputs   *ops.Inputs
	capacity ops.Capacity
	buffers  map[ops.Buffer][]float64
	programs programs
	loss     float64
}

func (s *session) Read(buffer ops.Buffer, dst []float32) error {
	src, err := s.buffer(buffer, len(dst))
	for i, x := range src {
		dst[i] = float32(x)
	}
	return err
}

func (s *session) Write(buffer ops.Buffer, src []float32) error {
	if buffer == ops.Gradients {
		return errors.New("gradients are read only")
	}
	dst, err := s.buffer(buffer, len(src))
	for i := range dst {
		dst[i] = float64(src[i])
	}
	return err
}

func (s *session) buffer(name ops.Buffer, length int) ([]float64, error) {
	buffer, ok := s.buffers[name]
	if !ok || len(buffer) != length {
		return nil, fmt.Errorf("the session has no buffer %d of %d floats", name, length)
	}
	return buffer, nil
}

func (s *session) Step(batch ops.Batch, update ops.Update) error {
	p, err := s.differentiate(batch, update)
	if err == nil {
		s.adam(update, p.rowsRead)
	}
	return err
}

func (s *session) Differentiate(batch ops.Batch, update ops.Update) error {
	_, err := s.differentiate(batch, update)
	return err
}

func (s *session) differentiate(batch ops.Batch, update ops.Update) (*pass, error) {
	if !s.capacity.Training {
		return nil, errNotTraining
	}
	p, err := s.forward(batch, &update)
	if err != nil {
		return nil, err
	}
	losses := p.crossEntropy()
	for i, loss := range losses.data {
		s.loss += loss
		losses.grad[i] = float64(update.LossScale)
	}
	clear(s.buffers[ops.Gradients])
	return p, p.backward()
}

func (s *session) Blend(share float32) error {
	if !s.capacity.Training {
		return errNotTraining
	}
	average := s.buffers[ops.Average]
	for i, weight := range s.buffers[ops.Weights] {
		average[i] = (1-float64(share))*average[i] + float64(share)*weight
	}
	return nil
}

func (s *session) TakeLoss() (float64, error) {
	loss := s.loss
	s.loss = 0
	return loss, nil
}

func (s *session) Predict(batches []ops.Batch, logits []float32) error {
	if len(logits) < len(s.inputs.Outcomes) {
		return fmt.Errorf("%d logits cannot hold %d rows", len(logits), len(s.inputs.Outcomes))
	}
	for _, batch := range batches {
		p, err := s.forward(batch, nil)
		if err != nil {
			return err
		}
		for i, row := range p.rows {
			logits[row] = float32(p.logits.data[i])
		}
	}
	return nil
}

func (s *session) Close() error { return nil }
