package reference

import (
	G "gorgonia.org/gorgonia"

	"cldkt-gpu/ops"
)

// Every argument of these formulas is (N, d).
var (
	eraseAndAdd = elementwise(func(in G.Nodes) *G.Node {
		m, w, e, a := in[0], in[1], in[2], in[3]
		return add(sub(m, times(m, times(w, e))), times(w, a))
	})
	lstmCell = elementwise(func(in G.Nodes) *G.Node {
		cell, input, forget, candidate := in[0], in[1], in[2], in[3]
		return add(times(sigmoid(forget), cell), times(sigmoid(input), tanh(candidate)))
	})
	lstmHidden = elementwise(func(in G.Nodes) *G.Node {
		cell, output := in[0], in[1]
		return times(sigmoid(output), tanh(cell))
	})
)

func (p *pass) memoryScan(op ops.MemoryScan, in []*matrix, state carry) *matrix {
	slots, dim := op.Initial.Rows, op.Initial.Cols
	memory, cell := state.load(0, p.param(op.Initial)), zeros(slots, dim)
	if op.Recurrent != nil {
		cell = state.load(1, cell)
	}
	var reads []*matrix
	for t := range in[0].rows {
		forEachSlot := func(m *matrix) *matrix { return p.broadcast(p.rowRange(m, t, 1), slots, m.cols) }
		attention := p.rowRange(in[0], t, 1)
		reads = append(reads, p.apply(matrixProduct, attention, memory))

		w := p.broadcast(p.transpose(attention), slots, dim)
		memory = p.apply(eraseAndAdd, memory, w, forEachSlot(in[1]), forEachSlot(in[2]))
		if op.Recurrent != nil {
			fed := p.apply(matrixProduct, p.apply(product, w, memory), p.param(op.Recurrent))
			memory, cell = p.lstmStep(p.apply(sum, forEachSlot(in[3]), fed), cell)
		}
	}
	state.save(0, memory)
	if op.Recurrent != nil {
		state.save(1, cell)
	}
	return p.stack(reads...)
}
