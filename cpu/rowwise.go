package cpu

import (
	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

type softmax struct{ site }

func (k softmax) forward() {
	width := k.node.Width
	for row := range k.pass.rows {
		in, out := k.in(0).Row(row, width), k.out.Row(row, width)
		largest := in[0]
		for _, x := range in {
			largest = max(largest, x)
		}
		for col, x := range in {
			out[col] = x - largest
		}
	}
	k.Exp(1, k.size(), k.out, k.out)
	for row := range k.pass.rows {
		out, sum := k.out.Row(row, width), float32(0)
		for _, x := range out {
			sum += x
		}
		share := 1 / sum
		for col := range out {
			out[col] *= share
		}
	}
}

func (k softmax) backward() {
	dIn, _ := k.dIn(0)
	width := k.node.Width
	for row := range k.pass.rows {
		out, dOut, dx := k.out.Row(row, width), k.dOut.Row(row, width), dIn.Row(row, width)
		mean := float32(0)
		for col, y := range out {
			mean += y * dOut[col]
		}
		for col, y := range out {
			dx[col] += y * (dOut[col] - mean)
		}
	}
}

type add struct{ site }

func (k add) forward() { k.Add(1, k.size(), k.out, k.in(0), k.in(1)) }

func (k add) backward() {
	for i := range k.node.In {
		if dIn, needed := k.dIn(i); needed {
			k.Add(1, k.size(), dIn, dIn, k.dOut)
		}
	}
}

type mul struct{ site }

func (k mul) scalesRows() bool { return k.node.In[1].Width != k.node.Width }

func (k mul) forward() {
	if k.scalesRows() {
		k.Scale(k.pass.rows, k.node.Width, k.out, k.in(0), k.in(1))
	} else {
		k.Mul(1, k.size(), k.out, k.in(0), k.in(1))
	}
}

func (k mul) backward() {
	for i := range k.node.In {
		switch dIn, needed := k.dIn(i); {
		case !needed:
		case !k.scalesRows():
			k.MulAdd(1, k.size(), dIn, k.dOut, k.in(1-i))
		case i == 0:
			k.ScaleAdd(k.pass.rows, k.node.Width, dIn, k.dOut, k.in(1))
		default:
			k.DotAdd(k.pass.rows, k.node.Width, dIn, k.dOut, k.in(0))
		}
	}
}

type dropout struct {
	site
	factors [256]float32 // by random byte
	mask    simd.Mat     // rows are rounded up to whole groups of eight
}

func newDropout(at site, op ops.Dropout) *dropout {
	k := &dropout{site: at}
	for i := int(op.Threshold); i < len(k.factors); i++ {
		k.factors[i] = op.Scale()
	}
	if at.capacity.Training {
		k.mask = matrix(at.plan.passRows, (at.node.Width+7)&^7)
	}
	return k
}

func (k *dropout) forward() {
	if !k.training {
		copy(k.out.Data[:k.size()], k.in(0).Data)
		return
	}
	f := &k.factors
	for row, input := range k.sources {
		for group := range k.mask.Stride / 8 {
			bits, m := ops.DropoutBits(k.update.Seed, k.node.ID, input, group), k.mask.At(row, 8*group).Data[:8]
			m[0], m[1], m[2], m[3] = f[uint8(bits)], f[uint8(bits>>8)], f[uint8(bits>>16)], f[uint8(bits>>24)]
			m[4], m[5], m[6], m[7] = f[uint8(bits>>32)], f[uint8(bits>>40)], f[uint8(bits>>48)], f[bits>>56]
		}
	}
	k.Mul(k.pass.rows, k.node.Width, k.out, k.in(0), k.mask)
}

func (k *dropout) backward() {
	dIn, _ := k.dIn(0)
	k.MulAdd(k.pass.rows, k.node.Width, dIn, k.dOut, k.mask)
}
