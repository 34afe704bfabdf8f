package reference

import (
	G "gorgonia.org/gorgonia"

	"cldkt-gpu/ops"
)

var smoothActivations = map[ops.Activation]*formula{ops.Sigmoid: unary(G.Sigmoid), ops.Tanh: unary(G.Tanh)}

func (p *pass) linear(op ops.Linear, in ...*matrix) *matrix {
	y := p.apply(matrixProduct, p.join(in...), p.param(op.Weight))
	if op.Bias != nil {
		y = p.apply(sum, y, p.broadcast(p.param(op.Bias), y.rows, y.cols))
	}
	switch op.Activation {
	case ops.Identity:
		return y
	case ops.ReLU:
		return p.relu(y)
	default:
		return p.apply(smoothActivations[op.Activation], y)
	}
}

// relu has slope 0 at exactly zero, where gorgonia's Rectify has slope 1.
func (p *pass) relu(x *matrix) *matrix {
	return p.apply(product, x, indicator(x.rows, x.cols, func(r, c int) bool { return x.row(r)[c] > 0 }))
}
