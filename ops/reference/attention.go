package reference

import (
	"math"

	G "gorgonia.org/gorgonia"

	"cldkt-gpu/ops"
)

var exponential = unary(G.Exp)

// attention works on square matrices, with a row for each query t and a column for each key j.
func (p *pass) attention(op ops.Attention, in []*matrix) *matrix {
	n, width := in[0].rows, in[0].cols/op.Heads
	visible := indicator(n, n, func(t, j int) bool { return j < t || j == t && !op.Before })
	var heads []*matrix
	for head := range op.Heads {
		part := func(i int) *matrix { return p.colRange(in[i], head*width, width) }
		scores := p.scaled(p.apply(matrixProduct, part(0), p.transpose(part(1))), 1/math.Sqrt(float64(width)))
		if op.Decay != nil {
			later := p.apply(matrixProduct, p.softmaxOver(visible, scores),
				indicator(n, n, func(i, j int) bool { return i > j }))
			distance := p.apply(product, later, constant(n, n, func(t, j int) float64 { return float64(t - j) }))
			slope := p.scaled(p.apply(exponential, p.broadcast(p.colRange(p.param(op.Decay), head, 1), n, n)), -1)
			scores = p.apply(product, scores, p.apply(exponential, p.apply(product, slope, distance)))
		}
		heads = append(heads, p.apply(matrixProduct, p.softmaxOver(visible, scores), part(2)))
	}
	return p.join(heads...)
}

// softmaxOver gives no weight where visible is zero.
func (p *pass) softmaxOver(visible, x *matrix) *matrix {
	penalty := constant(x.rows, x.cols, func(r, c int) float64 { return (visible.row(r)[c] - 1) * 1e30 })
	return p.apply(product, p.softmax(p.apply(sum, x, penalty)), visible)
}

func (p *pass) scaled(x *matrix, factor float64) *matrix {
	return p.apply(product, x, uniform(x.rows, x.cols, factor))
}
