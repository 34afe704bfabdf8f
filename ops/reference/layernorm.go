package reference

import (
	G "gorgonia.org/gorgonia"

	"cldkt-gpu/ops"
)

var overRoot = elementwise(func(in G.Nodes) *G.Node { return G.Must(G.HadamardDiv(in[0], G.Must(G.Sqrt(in[1])))) })

func (p *pass) layerNorm(op ops.LayerNorm, x *matrix) *matrix {
	mean := func(m *matrix) *matrix { return p.apply(matrixProduct, m, uniform(x.cols, x.cols, 1/float64(x.cols))) }
	forEachRow := func(param *ops.Param) *matrix { return p.broadcast(p.param(param), x.rows, x.cols) }
	centred := p.apply(sum, x, p.scaled(mean(x), -1))
	variance := p.apply(sum, mean(p.apply(product, centred, centred)), uniform(x.rows, x.cols, ops.NormEpsilon))
	return p.apply(sum, p.apply(product, p.apply(overRoot, centred, variance), forEachRow(op.Gain)),
		forEachRow(op.Bias))
}
