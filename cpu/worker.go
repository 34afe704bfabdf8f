package cpu

import (
	"fmt"
	"math"
	"unsafe"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// kernel is one node bound to one worker's memory. Both methods work on the worker's current pass.
type kernel interface {
	forward()
	// backward adds to the gradients of the node's inputs and parameters. It may overwrite the
	// node's own gradient.
	backward()
}

func newKernel(at site) (kernel, error) {
	switch op := at.node.Op.(type) {
	case ops.Features:
		return features{at, op}, nil
	case ops.Gather:
		return gather{at, op}, nil
	case ops.Linear:
		return newLinear(at, op), nil
	case ops.Softmax:
		return softmax{at}, nil
	case ops.Add:
		return add{at}, nil
	case ops.Mul:
		return mul{at}, nil
	case ops.Dropout:
		return newDropout(at, op), nil
	case ops.ResBlock:
		return newResBlock(at, op), nil
	case ops.MemoryScan:
		return newMemoryScan(at, op), nil
	case ops.LSTM:
		return newLSTM(at, op), nil
	case ops.Attention:
		return newAttention(at, op), nil
	case ops.LayerNorm:
		return newLayerNorm(at, op), nil
	case ops.Pool:
		return newPooling(at, op), nil
	case ops.Dot:
		return dot{at}, nil
	case ops.Curve:
		return newCurve(at), nil
	case ops.Positions:
		return &positions{at, at.weight(op.Table), op.Table.Rows}, nil
	case ops.OneHot:
		return oneHot{at, op}, nil
	default:
		return nil, fmt.Errorf("the CPU back end has no kernel for %T", op)
	}
}

// worker is one thread's activations and kernels.
type worker struct {
	*session
	values, gradients []simd.Mat // by node
	kernels           []kernel
	reverse           []kernel

	pass     *pass
	sources  []int // each of the pass's rows in the inputs
	training bool
	partial  []float32  // the current shard's gradients of dense parameters
	scalar   [1]float32 // a kernel's argument, kept here so that it is not allocated
}

// site is a node on a worker: what every kernel starts from.
type site struct {
	*worker
	node      *ops.Node
	out, dOut simd.Mat
}

func (s *site) in(i int) simd.Mat { return s.values[s.node.In[i].ID] }

// dIn is the gradient of an input, and whether anything needs it. It is always safe to add to.
func (s *site) dIn(i int) (simd.Mat, bool) {
	return s.gradients[s.node.In[i].ID], s.node.In[i].NeedsGradient
}

// size is the number of elements in the node's result.
func (s *site) size() int { return s.pass.rows * s.node.Width }

func newWorker(s *session) (*worker, error) {
	w := &worker{session: s, sources: make([]int, 0, s.plan.passRows)}
	if s.optimiser != nil {
		w.partial = floats(len(s.optimiser.partials.byShard[0]))
	}
	for _, node := range s.graph.Nodes {
		at := site{worker: w, node: node, out: matrix(s.plan.passRows, node.Width)}
		if s.capacity.Training {
			at.dOut = matrix(s.plan.passRows, node.Width)
		}
		w.values = append(w.values, at.out)
		w.gradients = append(w.gradients, at.dOut)
		k, err := newKernel(at)
		if err != nil {
			return nil, err
		}
		w.kernels = append(w.kernels, k)
	}
	for node := range s.graph.Backward() {
		w.reverse = append(w.reverse, w.kernels[node.ID])
	}
	return w, nil
}

func (w *worker) forward(pass int, training bool) (logits []float32) {
	w.pass, w.training = &w.plan.passes[pass], training
	if pass+1 < len(w.plan.passes) {
		w.fetch(w.plan.passes[pass+1].windows)
	}
	w.sources = w.sources[:0]
	for _, input := range w.pass.eachRow {
		w.sources = append(w.sources, input)
	}
	for _, k := range w.kernels {
		k.forward()
	}
	return w.values[w.graph.Logit().ID].Data
}

func (w *worker) predictPass(pass int) {
	logits := w.forward(pass, false)
	for first, window := range w.pass.eachWindow {
		copy(w.logits[window.Start:][:window.Len], logits[first:])
	}
}

func (w *worker) trainShard(shard int) {
	for pass := shard; pass < len(w.plan.passes); pass += maxShards {
		logits := w.forward(pass, true)
		for _, gradient := range w.gradients {
			clear(gradient.Data[:w.pass.rows*gradient.Stride])
		}
		w.crossEntropy(logits, w.gradients[w.graph.Logit().ID].Data)
		for _, k := range w.reverse {
			k.backward()
		}
	}
	w.partial = w.optimiser.partials.hand(w.Set, shard, w.partial)
}

// crossEntropy takes one logarithm of many rows' product, in place of one for each row.
func (w *worker) crossEntropy(logits, dLogits []float32) {
	const farFromOverflow = 1e300
	loss, product := 0.0, 1.0
	for row, input := range w.sources {
		sign := 1 - 2*float64(w.inputs.Outcomes[input])
		against := sign * float64(logits[row]) // the logit of the other outcome
		small := math.Exp(-math.Abs(against))
		loss += max(against, 0)
		product *= 1 + small
		if product > farFromOverflow {
			loss += math.Log(product)
			product = 1
		}
		miss := 1 / (1 + small)
		if against < 0 {
			miss *= small
		}
		dLogits[row] = float32(sign*miss) * w.update.LossScale
	}
	w.pass.loss = loss + math.Log(product)
}

// floats allocates on a cache line, so that vectors do not straddle two.
func floats(n int) []float32 {
	const line = 64
	block := make([]float32, n+line/4)
	skip := -uintptr(unsafe.Pointer(&block[0])) % line / 4
	return block[skip:][:n:n]
}

func matrix(rows, cols int) simd.Mat { return simd.Mat{Data: floats(rows * cols), Stride: cols} }

// zeros is a matrix of any height, all zero.
func zeros(cols int) simd.Mat { return simd.Flat(floats(cols)) }
