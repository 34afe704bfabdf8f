package cpu

import (
	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// partFloats is roughly how much of a dense parameter one task updates.
const partFloats = 2048

// optimiser is the second half of a step: it gathers the shards' gradients and applies Adam, in
// parts that share nothing.
type optimiser struct {
	*session
	parts    []func()
	partials partials // each laid out by dense.offset
	dense    map[*ops.Param]*dense
	// rowGradients holds, by node, each Gather's gradient for the whole batch.
	rowGradients []simd.Mat

	apply  bool // false under Differentiate, which leaves the gradients in place
	c1, c2 float32
}

// dense is what training keeps for a parameter that is not a table.
type dense struct {
	*ops.Param
	offset int
	// transposed, if a kernel asked for it, is each block of rows transposed, the last block first.
	transposed simd.Mat
	blocks     int
}

func newOptimiser(s *session) *optimiser {
	o := &optimiser{session: s, dense: map[*ops.Param]*dense{}, rowGradients: make([]simd.Mat, len(s.graph.Nodes)),
		apply: true}
	size := 0
	for _, p := range s.graph.Params {
		if p.Table { // first, as they take longest
			o.parts = append(o.parts, newTable(o, p).update)
		}
	}
	for _, p := range s.graph.Params {
		if p.Table {
			continue
		}
		d := &dense{Param: p, offset: size}
		o.dense[p] = d
		size += ops.Aligned(p.Len())
		// Whole cache lines of the transpose keep two parts from writing to one.
		rows := max(1, partFloats/p.Cols/ops.Alignment) * ops.Alignment
		for from := 0; from < p.Rows; from += rows {
			factors := new(adamFactors)
			o.parts = append(o.parts, func() { o.updateDense(d, from, min(from+rows, p.Rows), factors) })
		}
	}
	for range min(maxShards, s.capacity.Windows) {
		o.partials.byShard = append(o.partials.byShard, floats(size))
	}
	return o
}

func (o *optimiser) begin(apply bool) {
	if !o.apply {
		clear(o.buffers[ops.Gradients])
	}
	o.apply = apply
	o.partials.added.Store(0)
	o.c1, o.c2 = o.update.Corrections()
}

func (o *optimiser) updateDense(d *dense, from, to int, factors *adamFactors) {
	start, length := from*d.Cols, (to-from)*d.Cols
	o.partials.drain(o.Set, o.plan.shards(), d.Of(o.buffers[ops.Gradients])[start:][:length], d.offset+start)
	if o.apply {
		*factors = o.factorsOf(d.Param)
		o.adam(d.Offset+start, length, factors)
		o.transpose(d, from, to)
	}
}

// adamFactors is the rate, keep and c2 of the Adam kernel.
type adamFactors [3]float32

func (o *optimiser) factorsOf(p *ops.Param) adamFactors {
	rate := o.update.Rate * p.RateScale
	return adamFactors{rate * o.c1, 1 - rate*o.update.Decay*p.DecayScale, o.c2}
}

func (o *optimiser) adam(offset, length int, f *adamFactors) {
	at := func(buffer ops.Buffer) simd.Mat { return simd.Flat(o.buffers[buffer][offset:]) }
	o.Adam(1, length, at(ops.Weights), at(ops.FirstMoments), at(ops.SecondMoments), at(ops.Gradients),
		simd.Flat(f[0:]), simd.Flat(f[1:]), simd.Flat(f[2:]))
}

func (o *optimiser) transpose(d *dense, from, to int) {
	if d.blocks == 0 {
		return
	}
	weights, height := o.weightsOf(d.Param), d.Rows/d.blocks
	for row := from; row < to; row++ {
		column := d.transposed.At((d.blocks-1-row/height)*d.Cols, row%height)
		for col, weight := range weights.Row(row, d.Cols) {
			column.Data[col*column.Stride] = weight
		}
	}
}

func (o *optimiser) transposeAll() {
	for _, d := range o.dense {
		o.transpose(d, 0, d.Rows)
	}
}

// weight is a dense parameter as one worker's kernel sees it.
type weight struct {
	simd.Mat
	worker *worker
	*dense // nil unless training
}

func (w *worker) weight(p *ops.Param) weight {
	view := weight{Mat: w.weightsOf(p), worker: w}
	if w.optimiser != nil {
		view.dense = w.optimiser.dense[p]
	}
	return view
}

// withTranspose has the optimiser keep the transpose that a backward pass multiplies by.
func (w weight) withTranspose(blocks int) weight {
	if w.dense != nil && w.blocks == 0 {
		w.blocks, w.transposed = blocks, matrix(blocks*w.Cols, w.Rows/blocks)
	}
	return w
}

// gradient is the current shard's sum for this parameter.
func (w *weight) gradient() simd.Mat {
	return simd.Mat{Data: w.worker.partial[w.offset:][:w.Len()], Stride: w.Cols}
}
