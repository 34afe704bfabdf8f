package cpu

import (
	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// lstm steps a pass's windows together, as the rows of one product. They come longest first, so
// those still running are the first rows of a step's frame. A frame holds the state before its step,
// and so has a row for each window that ran the step before.
type lstm struct {
	site
	before    bool
	recurrent weight

	hidden, cell, squashed, gates simd.Mat
	dHidden, dCell, zero          simd.Mat
	frames                        []int // each step's first row, and two more to end the last
}

func newLSTM(at site, op ops.LSTM) *lstm {
	rows, d := at.plan.passRows+at.plan.passWindows, at.node.Width
	return &lstm{
		site: at, before: op.Before, recurrent: at.weight(op.Recurrent).withTranspose(1),
		hidden: matrix(rows, d), cell: matrix(rows, d), squashed: matrix(rows, d), gates: matrix(rows, ops.Gates*d),
		dHidden: matrix(at.plan.passWindows, d), dCell: matrix(at.plan.passWindows, d), zero: zeros(d),
		frames: make([]int, at.capacity.WindowLen+2),
	}
}

func (k *lstm) layOutFrames() {
	windows := k.pass.windows
	running := len(windows)
	k.frames = append(k.frames[:0], 0, running)
	for t := range windows[0].Len {
		for windows[running-1].Len <= t {
			running--
		}
		k.frames = append(k.frames, k.frames[t+1]+running)
	}
}

// eachStep yields, for every row of the pass, its row in the frames before and after its step.
func (k *lstm) eachStep(do func(row, before, after int)) {
	row := 0
	for i, window := range k.pass.windows {
		for t := range int(window.Len) {
			do(row, k.frames[t]+i, k.frames[t+1]+i)
			row++
		}
	}
}

func (k *lstm) forward() {
	d := k.node.Width
	k.layOutFrames()
	for i, window := range k.pass.windows {
		if window.Load {
			copy(k.hidden.Row(i, d), k.stateOf(window, k.node))
			copy(k.cell.Row(i, d), k.stateOf(window, k.node)[d:])
		} else {
			clear(k.hidden.Row(i, d))
			clear(k.cell.Row(i, d))
		}
	}
	k.eachStep(func(row, before, _ int) { copy(k.gates.Row(before, ops.Gates*d), k.in(0).Row(row, ops.Gates*d)) })
	for t := range len(k.frames) - 2 {
		frame, next := k.frames[t], k.frames[t+1]
		n, z := k.frames[t+2]-next, k.gates.At(frame, 0)
		k.Product(n, ops.Gates*d, d, z, z, k.hidden.At(frame, 0), k.recurrent.Mat)
		k.cellStep(n, d, k.hidden.At(next, 0), k.cell.At(next, 0), k.squashed.At(frame, 0), k.cell.At(frame, 0), z)
	}
	k.eachStep(func(row, before, after int) {
		if k.before {
			after = before
		}
		copy(k.out.Row(row, d), k.hidden.Row(after, d))
	})
	for i, window := range k.pass.windows {
		if last := k.frames[window.Len] + i; window.Save {
			copy(k.stateOf(window, k.node), k.hidden.Row(last, d))
			copy(k.stateOf(window, k.node)[d:], k.cell.Row(last, d))
		}
	}
}

// cellStep activates the gates' sums z in place, and takes n LSTMs from the cell before to h and c.
func (s *site) cellStep(n, d int, h, c, squashed, before, z simd.Mat) {
	s.Cell(n, d, h, c, squashed, before, z, z.At(0, d), z.At(0, 2*d), z.At(0, 3*d))
}

func (k *lstm) backward() {
	d, windows := k.node.Width, len(k.pass.windows)
	clear(k.dHidden.Data[:windows*d])
	clear(k.dCell.Data[:windows*d])
	for t := len(k.frames) - 3; t >= 0; t-- {
		if k.before {
			k.addOutputGradient(t + 1)
		} else {
			k.addOutputGradient(t)
		}
		frame, next := k.frames[t], k.frames[t+1]
		n, z := k.frames[t+2]-next, k.gates.At(frame, 0)
		k.CellBack(n, d, k.dHidden, k.dCell, k.squashed.At(frame, 0), k.cell.At(frame, 0), z, z.At(0, d), z.At(0, 2*d),
			z.At(0, 3*d))
		k.Product(n, d, ops.Gates*d, k.dHidden, k.zero, z, k.recurrent.transposed)
		clear(z.Data[n*z.Stride : (next-frame)*z.Stride]) // of the windows that have ended
	}
	k.AddTransposedProduct(d, ops.Gates*d, k.frames[len(k.frames)-2], k.recurrent.gradient(), k.hidden, k.gates)
	dz, _ := k.dIn(0)
	k.eachStep(func(row, before, _ int) { k.Add(1, ops.Gates*d, dz.At(row, 0), dz.At(row, 0), k.gates.At(before, 0)) })
}

// addOutputGradient adds to dHidden the gradient of each window's row t.
func (k *lstm) addOutputGradient(t int) {
	dHidden := k.dHidden
	for first, window := range k.pass.eachWindow {
		if int(window.Len) <= t {
			return
		}
		k.Add(1, k.node.Width, dHidden, dHidden, k.dOut.At(first+t, 0))
		dHidden = dHidden.At(1, 0)
	}
}
