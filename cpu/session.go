package cpu

import (
	"errors"
	"fmt"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

var errNotTraining = errors.New("the session was not opened for training")

type session struct {
	*simd.Set
	graph    *ops.Graph
	inputs   *ops.Inputs
	matrices []*ops.Feature // of the inputs
	capacity ops.Capacity
	buffers  [ops.State + 1][]float32

	plan      plan
	pool      *pool
	optimiser *optimiser // nil unless training
	update    ops.Update
	shares    [2]float32 // of the Blend under way: kept here, so that it allocates nothing
	loss      float64
	logits    []float32 // where the Predict under way writes

	// Method values allocate, so they are made once.
	trainShard, predictPass, updatePart func(*worker, int)
}

// Open implements ops.Backend.
func (b *Backend) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (ops.Session, error) {
	s := &session{Set: b.set, graph: graph, inputs: inputs, capacity: capacity, plan: newPlan(graph, capacity)}
	s.matrices = matricesOf(inputs)
	s.buffers[ops.Weights] = floats(graph.Size)
	s.buffers[ops.State] = floats(capacity.Slots * graph.StateWidth)
	if capacity.Training {
		for _, buffer := range []ops.Buffer{ops.Gradients, ops.FirstMoments, ops.SecondMoments, ops.Average} {
			s.buffers[buffer] = floats(graph.Size)
		}
		s.optimiser = newOptimiser(s)
		s.updatePart = func(_ *worker, part int) { s.optimiser.parts[part]() }
	}
	s.trainShard, s.predictPass = (*worker).trainShard, (*worker).predictPass
	workers := make([]*worker, min(b.threads, capacity.Windows))
	for i := range workers {
		var err error
		if workers[i], err = newWorker(s); err != nil {
			return nil, err
		}
	}
	s.pool = newPool(workers)
	return s, nil
}

func (s *session) buffer(buffer ops.Buffer, length int) ([]float32, error) {
	if len(s.buffers[buffer]) != length {
		return nil, fmt.Errorf("buffer %d holds %d floats, not %d", buffer, len(s.buffers[buffer]), length)
	}
	return s.buffers[buffer], nil
}

func (s *session) Read(buffer ops.Buffer, dst []float32) error {
	src, err := s.buffer(buffer, len(dst))
	copy(dst, src)
	return err
}

func (s *session) Write(buffer ops.Buffer, src []float32) error {
	dst, err := s.buffer(buffer, len(src))
	copy(dst, src)
	if buffer == ops.Weights && s.optimiser != nil {
		s.optimiser.transposeAll()
	}
	return err
}

func (s *session) Step(batch ops.Batch, update ops.Update) error {
	return s.train(batch, update, true)
}

func (s *session) Differentiate(batch ops.Batch, update ops.Update) error {
	return s.train(batch, update, false)
}

func (s *session) train(batch ops.Batch, update ops.Update, apply bool) error {
	if s.optimiser == nil {
		return errNotTraining
	}
	if err := s.capacity.Check(batch, s.inputs); err != nil {
		return err
	}
	s.update = update
	s.plan.cut(batch)
	s.optimiser.begin(apply)
	s.pool.run(s.plan.shards(), s.trainShard)
	s.pool.run(len(s.optimiser.parts), s.updatePart)
	for i := range s.plan.passes {
		s.loss += s.plan.passes[i].loss
	}
	return nil
}

func (s *session) Blend(share float32) error {
	if s.optimiser == nil {
		return errNotTraining
	}
	s.shares = [2]float32{1 - share, share}
	average := simd.Flat(s.buffers[ops.Average])
	s.Scale(1, s.graph.Size, average, average, simd.Flat(s.shares[:1]))
	s.ScaleAdd(1, s.graph.Size, average, simd.Flat(s.buffers[ops.Weights]), simd.Flat(s.shares[1:]))
	return nil
}

func (s *session) TakeLoss() (float64, error) {
	loss := s.loss
	s.loss = 0
	return loss, nil
}

func (s *session) Predict(batches []ops.Batch, logits []float32) error {
	if len(logits) != len(s.inputs.Outcomes) {
		return fmt.Errorf("%d logits do not match %d rows", len(logits), len(s.inputs.Outcomes))
	}
	s.logits = logits
	for _, batch := range batches {
		if err := s.capacity.Check(batch, s.inputs); err != nil {
			return err
		}
		s.plan.cut(batch)
		s.pool.run(len(s.plan.passes), s.predictPass)
	}
	return nil
}

func (s *session) Close() error {
	s.pool.stop()
	return nil
}

// weightsOf views a parameter's weights.
func (s *session) weightsOf(p *ops.Param) simd.Mat {
	return simd.Mat{Data: p.Of(s.buffers[ops.Weights]), Stride: p.Cols}
}

// stateOf is a node's share of the state in a window's slot.
func (s *session) stateOf(window ops.Window, node *ops.Node) []float32 {
	return s.buffers[ops.State][int(window.Slot)*s.graph.StateWidth+node.State:]
}
