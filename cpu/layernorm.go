package cpu

import (
	"math"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

type layerNorm struct {
	site
	gain, bias         weight
	normal             simd.Mat
	share              simd.Mat // a row of 1 / width
	mean, along, scale simd.Mat // one column
}

func newLayerNorm(at site, op ops.LayerNorm) *layerNorm {
	rows, width := at.plan.passRows, at.node.Width
	return &layerNorm{
		site: at, gain: at.weight(op.Gain), bias: at.weight(op.Bias),
		normal: matrix(rows, width), share: filled(zeros(width), 1/float32(width)),
		mean: matrix(rows, 1), along: matrix(rows, 1), scale: matrix(rows, 1),
	}
}

// dots sets y to each row's inner product of a and b.
func (s *site) dots(cols int, y, a, b simd.Mat) {
	clear(y.Data[:s.pass.rows])
	s.DotAdd(s.pass.rows, cols, y, a, b)
}

func (k *layerNorm) forward() {
	rows, width := k.pass.rows, k.node.Width
	k.dots(width, k.mean, k.in(0), k.share)
	clear(k.scale.Data[:rows])
	k.Centre(rows, width, k.normal, k.scale, k.in(0), k.mean)
	for row, squares := range k.scale.Data[:rows] {
		k.scale.Data[row] = 1 / float32(math.Sqrt(float64(squares*k.share.Data[0]+ops.NormEpsilon)))
	}
	k.Normalise(rows, width, k.out, k.normal, k.scale, k.gain.Repeat(0), k.bias.Repeat(0))
}

func (k *layerNorm) backward() {
	rows, width := k.pass.rows, k.node.Width
	k.AddColumnSums(rows, width, k.bias.gradient(), k.dOut)
	k.MulAdd(rows, width, k.gain.gradient().Repeat(0), k.dOut, k.normal)
	k.Mul(rows, width, k.dOut, k.dOut, k.gain.Repeat(0))
	k.dots(width, k.mean, k.dOut, k.share)
	k.dots(width, k.along, k.dOut, k.normal)
	k.Scale(1, rows, k.along, k.along, k.share)
	dx, _ := k.dIn(0)
	k.NormaliseBack(rows, width, dx, k.dOut, k.normal, k.mean, k.along, k.scale)
}
