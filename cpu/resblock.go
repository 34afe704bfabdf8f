package cpu

import (
	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// lead is how many earlier rows a convolution sees.
const lead = ops.ConvTaps - 1

// resBlock lays the windows out with lead rows of history before each. Three neighbouring rows are
// then contiguous, and a convolution of the whole pass is one matrix product with overlapping rows.
type resBlock struct {
	site
	weights, biases [ops.BlockConvs]weight
	inputs          [ops.BlockConvs]simd.Mat // of each convolution
	result, spare   simd.Mat
	zero            simd.Mat
}

func newResBlock(at site, op ops.ResBlock) *resBlock {
	spaced := func() simd.Mat { return matrix(at.plan.passRows+lead*(at.plan.passWindows+1), at.node.Width) }
	k := &resBlock{site: at, result: spaced(), spare: spaced(), zero: zeros(at.node.Width)}
	for j := range ops.BlockConvs {
		k.weights[j] = at.weight(op.Weights[j]).withTranspose(ops.ConvTaps)
		k.biases[j], k.inputs[j] = at.weight(op.Biases[j]), spaced()
	}
	return k
}

// span is the number of spaced rows from the first answer to the last.
func (k *resBlock) span() int { return k.pass.rows + lead*(len(k.pass.windows)-1) }

// eachRun yields each window's part of a packed matrix, and its part of a spaced one with the
// history rows in front.
func (k *resBlock) eachRun(packed, spaced simd.Mat, do func(window ops.Window, packed, spaced []float32)) {
	channels, gaps := k.node.Width, 0
	for first, window := range k.pass.eachWindow {
		rows := int(window.Len)
		do(window, packed.Row(first, rows*channels), spaced.Row(first+gaps, (lead+rows)*channels))
		gaps += lead
	}
}

func (k *resBlock) forward() {
	channels, span := k.node.Width, k.span()
	history := lead * channels
	k.eachRun(k.in(0), k.inputs[0], func(_ ops.Window, x, spaced []float32) { copy(spaced[history:], x) })
	for j, in := range k.inputs {
		k.eachRun(k.out, in, func(window ops.Window, _, spaced []float32) {
			if window.Load {
				copy(spaced[:history], k.stateOf(window, k.node)[j*history:])
			} else {
				clear(spaced[:history])
			}
			if window.Save {
				copy(k.stateOf(window, k.node)[j*history:], spaced[len(spaced)-history:])
			}
		})
		out := k.result.At(lead, 0)
		if j+1 < ops.BlockConvs {
			out = k.inputs[j+1].At(lead, 0)
		}
		k.Product(span, channels, ops.ConvTaps*channels, out, k.biases[j].Repeat(0), in, k.weights[j].Mat)
		if j+1 < ops.BlockConvs {
			k.ReLU(1, span*channels, out, out)
		}
	}
	row := 0
	k.eachRun(k.out, k.result, func(window ops.Window, out, spaced []float32) {
		k.AddReLU(1, len(out), simd.Flat(out), k.in(0).At(row, 0), simd.Flat(spaced[history:]))
		row += int(window.Len)
	})
}

func (k *resBlock) backward() {
	channels, span := k.node.Width, k.span()
	history := lead * channels
	dx, needed := k.dIn(0)
	k.ReLUBack(1, k.size(), k.dOut, k.dOut, k.out)
	dy, next := k.result, k.spare
	k.eachRun(k.dOut, dy, func(_ ops.Window, dOut, spaced []float32) { copy(spaced[history:], dOut) })
	for j := ops.BlockConvs - 1; j >= 0; j-- {
		// No gradient flows into history rows, or from beyond the last window.
		k.eachRun(k.out, dy, func(_ ops.Window, _, spaced []float32) { clear(spaced[:history]) })
		clear(dy.Row(lead+span, history))
		k.AddColumnSums(span, channels, k.biases[j].gradient(), dy.At(lead, 0))
		k.AddTransposedProduct(ops.ConvTaps*channels, channels, span, k.weights[j].gradient(), k.inputs[j],
			dy.At(lead, 0))
		if j == 0 && !needed {
			return
		}
		dIn := next.At(lead, 0)
		k.Product(span, channels, ops.ConvTaps*channels, dIn, k.zero, dy.At(lead, 0), k.weights[j].transposed)
		if j > 0 {
			k.ReLUBack(1, span*channels, dIn, dIn, k.inputs[j].At(lead, 0))
		}
		dy, next = next, dy
	}
	k.eachRun(k.dOut, dy, func(_ ops.Window, dOut, spaced []float32) {
		k.Add(1, len(dOut), simd.Flat(dOut), simd.Flat(dOut), simd.Flat(spaced[history:]))
	})
	k.Add(1, k.size(), dx, dx, k.dOut)
}
