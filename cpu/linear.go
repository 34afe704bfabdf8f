package cpu

import (
	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

type linear struct {
	site
	op            ops.Linear
	weights, bias weight
}

func newLinear(at site, op ops.Linear) *linear {
	k := &linear{site: at, op: op, weights: at.weight(op.Weight).withTranspose(1)}
	if op.Bias != nil {
		k.bias = at.weight(op.Bias)
	} else {
		k.bias.Mat = zeros(at.node.Width)
	}
	return k
}

func (k *linear) forward() {
	if k.node.Width == 1 {
		k.forwardOneColumn()
	} else {
		start, from := k.bias.Repeat(0), 0
		for i, in := range k.node.In {
			k.Product(k.pass.rows, k.node.Width, in.Width, k.out, start, k.in(i), k.weights.At(from, 0))
			start = k.out
			from += in.Width
		}
	}
	switch k.op.Activation {
	case ops.ReLU:
		k.ReLU(1, k.size(), k.out, k.out)
	case ops.Sigmoid:
		k.Sigmoid(1, k.size(), k.out, k.out)
	case ops.Tanh:
		k.Tanh(1, k.size(), k.out, k.out)
	}
}

// forwardOneColumn runs the vectors along each row, as a product would use one lane of each.
func (k *linear) forwardOneColumn() {
	for row := range k.pass.rows {
		k.out.Data[row] = k.bias.Data[0]
	}
	from := 0
	for i, in := range k.node.In {
		k.DotAdd(k.pass.rows, in.Width, k.out, k.in(i), k.weights.Repeat(from))
		from += in.Width
	}
}

func (k *linear) backward() {
	switch k.op.Activation {
	case ops.ReLU:
		k.ReLUBack(1, k.size(), k.dOut, k.dOut, k.out)
	case ops.Sigmoid:
		k.SigmoidBack(1, k.size(), k.dOut, k.dOut, k.out)
	case ops.Tanh:
		k.TanhBack(1, k.size(), k.dOut, k.dOut, k.out)
	}
	rows, width, from := k.pass.rows, k.node.Width, 0
	if k.op.Bias != nil {
		k.AddColumnSums(rows, width, k.bias.gradient(), k.dOut)
	}
	for i, in := range k.node.In {
		gradient := k.weights.gradient().At(from, 0)
		if width == 1 { // a column is also a row, which the vectors can run along
			k.AddTransposedProduct(1, in.Width, rows, simd.Flat(gradient.Data), k.dOut, k.in(i))
		} else {
			k.AddTransposedProduct(in.Width, width, rows, gradient, k.in(i), k.dOut)
		}
		if dIn, needed := k.dIn(i); needed {
			k.Product(rows, in.Width, width, dIn, dIn, k.dOut, k.weights.transposed.At(0, from))
		}
		from += in.Width
	}
}
