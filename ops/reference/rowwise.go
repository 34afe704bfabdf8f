package reference

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"cldkt-gpu/ops"
)

// normalisedExp takes x and a square of ones, which sums each row into all its columns.
var normalisedExp = elementwise(func(in G.Nodes) *G.Node {
	exp := G.Must(G.Exp(in[0]))
	return G.Must(G.HadamardDiv(exp, matMul(exp, in[1])))
})

func (p *pass) softmax(x *matrix) *matrix {
	shift := constant(x.rows, x.cols, func(r, _ int) float64 { return -slices.Max(x.row(r)) })
	return p.apply(normalisedExp, p.apply(sum, x, shift), uniform(x.cols, x.cols, 1))
}

func (p *pass) dropout(op ops.Dropout, node int, x *matrix) *matrix {
	if p.update == nil {
		return x
	}
	return p.apply(product, x, constant(x.rows, x.cols, func(r, c int) float64 {
		if uint8(ops.DropoutBits(p.update.Seed, node, p.rows[r], c/8)>>(c%8*8)) < op.Threshold {
			return 0
		}
		return float64(op.Scale())
	}))
}

func (p *pass) dot(a, b *matrix) *matrix {
	return p.apply(matrixProduct, p.apply(product, a, b), uniform(a.cols, 1, 1))
}
