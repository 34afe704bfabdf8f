package reference

import "cldkt-gpu/ops"

func (p *pass) resBlock(op ops.ResBlock, x *matrix, state carry) *matrix {
	const history = ops.ConvTaps - 1
	conv := func(j int, x *matrix) *matrix {
		padded := p.stack(state.load(j, zeros(history, x.cols)), x)
		state.save(j, p.rowRange(padded, x.rows, history))
		var taps []*matrix
		for tap := range ops.ConvTaps {
			taps = append(taps, p.rowRange(padded, tap, x.rows))
		}
		return p.linear(ops.Linear{Weight: op.Weights[j], Bias: op.Biases[j]}, taps...)
	}
	return p.relu(p.apply(sum, x, conv(2, p.relu(conv(1, p.relu(conv(0, x)))))))
}
