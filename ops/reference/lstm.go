package reference

import "cldkt-gpu/ops"

func (p *pass) lstm(op ops.LSTM, z *matrix, state carry) *matrix {
	dim := op.Recurrent.Rows
	hidden, cell := state.load(0, zeros(1, dim)), state.load(1, zeros(1, dim))
	outputs := []*matrix{hidden}
	for t := range z.rows {
		gates := p.apply(sum, p.rowRange(z, t, 1), p.apply(matrixProduct, hidden, p.param(op.Recurrent)))
		hidden, cell = p.lstmStep(gates, cell)
		outputs = append(outputs, hidden)
	}
	state.save(0, hidden)
	state.save(1, cell)
	if op.Before {
		return p.stack(outputs[:z.rows]...)
	}
	return p.stack(outputs[1:]...)
}

func (p *pass) lstmStep(gates, before *matrix) (hidden, cell *matrix) {
	gate := func(i int) *matrix { return p.colRange(gates, i*before.cols, before.cols) }
	cell = p.apply(lstmCell, before, gate(0), gate(1), gate(3))
	return p.apply(lstmHidden, cell, gate(2)), cell
}
