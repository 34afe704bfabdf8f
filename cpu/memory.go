package cpu

import (
	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// The inputs of a scan.
const (
	attentionIn = iota
	eraseIn
	addIn
	gatesIn
)

// recurrentBatch is how many slot rows wait for one product into the recurrent weights' gradient.
const recurrentBatch = 64

// memoryScan steps one learner at a time, with the slots as the rows of a small matrix. Training
// keeps a frame of those rows for each step, and one more for each window's start; prediction works
// in the first frame alone.
type memoryScan struct {
	site
	slots, dim         int
	lstm               bool
	initial, recurrent weight

	memory, cell            simd.Mat // before each step
	hidden, squashed, gates simd.Mat
	dMemory, dCell, zero    simd.Mat
}

func newMemoryScan(at site, op ops.MemoryScan) *memoryScan {
	slots, dim := op.Initial.Rows, op.Initial.Cols
	k := &memoryScan{site: at, slots: slots, dim: dim, lstm: op.Recurrent != nil, initial: at.weight(op.Initial)}
	rows := slots
	if at.capacity.Training {
		rows *= at.plan.passRows + at.plan.passWindows
	}
	k.memory, k.dMemory = matrix(rows, dim), matrix(slots, dim)
	if k.lstm {
		k.recurrent = at.weight(op.Recurrent).withTranspose(1)
		k.cell = matrix(rows, dim)
		k.hidden = matrix(rows, dim)
		k.squashed = matrix(rows, dim)
		k.gates = matrix(rows, ops.Gates*dim)
		k.dCell, k.zero = matrix(slots, dim), zeros(dim)
	}
	return k
}

// perSlot views a row of the attention, or of its gradient, as a column.
func perSlot(attention simd.Mat, row int) simd.Mat {
	return simd.Mat{Data: attention.At(row, 0).Data, Stride: 1}
}

func (k *memoryScan) forward() {
	clear(k.out.Data[:k.size()])
	frame, advance := 0, 0
	if k.training {
		advance = k.slots
	}
	for first, window := range k.pass.eachWindow {
		k.begin(window, frame)
		for row := first; row < first+int(window.Len); row++ {
			k.step(row, frame, frame+advance)
			frame += advance
		}
		if window.Save {
			state, size := k.stateOf(window, k.node), k.slots*k.dim
			copy(state, k.memory.Row(frame, size))
			if k.lstm {
				copy(state[size:], k.cell.Row(frame, size))
			}
		}
		frame += advance
	}
}

func (k *memoryScan) begin(window ops.Window, frame int) {
	size := k.slots * k.dim
	if window.Load {
		copy(k.memory.Row(frame, size), k.stateOf(window, k.node))
	} else {
		copy(k.memory.Row(frame, size), k.initial.Data)
	}
	if k.lstm && window.Load {
		copy(k.cell.Row(frame, size), k.stateOf(window, k.node)[size:])
	} else if k.lstm {
		clear(k.cell.Row(frame, size))
	}
}

func (k *memoryScan) step(row, frame, next int) {
	n, d := k.slots, k.dim
	read, memory := k.out.Repeat(row), k.memory.At(frame, 0)
	w, e, a := perSlot(k.in(attentionIn), row), k.in(eraseIn).Repeat(row), k.in(addIn).Repeat(row)
	if !k.lstm {
		k.Set.Write(n, d, k.memory.At(next, 0), read, memory, w, e, a)
		return
	}
	hidden, z := k.hidden.At(frame, 0), k.gates.At(frame, 0)
	k.WeightedWrite(n, d, hidden, read, memory, w, e, a)
	k.Product(n, ops.Gates*d, d, z, k.in(gatesIn).Repeat(row), hidden, k.recurrent.Mat)
	k.cellStep(n, d, k.memory.At(next, 0), k.cell.At(next, 0), k.squashed.At(frame, 0), k.cell.At(frame, 0), z)
}

// backward takes the last window first, as its frames are the likeliest to be in cache.
func (k *memoryScan) backward() {
	row := k.pass.rows
	for i := len(k.pass.windows) - 1; i >= 0; i-- {
		window := k.pass.windows[i]
		first, waiting := row-int(window.Len), 0
		clear(k.dMemory.Data)
		clear(k.dCell.Data)
		for row > first {
			row--
			frame := (row + i) * k.slots
			k.stepBack(row, frame)
			waiting += k.slots
			if k.lstm && (waiting >= recurrentBatch || row == first) {
				k.AddTransposedProduct(k.dim, ops.Gates*k.dim, waiting, k.recurrent.gradient(), k.hidden.At(frame, 0),
					k.gates.At(frame, 0))
				waiting = 0
			}
		}
		if !window.Load {
			k.Add(k.slots, k.dim, k.initial.gradient(), k.initial.gradient(), k.dMemory)
		}
	}
}

func (k *memoryScan) stepBack(row, frame int) {
	n, d := k.slots, k.dim
	writeBack := k.WriteBack
	if k.lstm {
		z := k.gates.At(frame, 0)
		k.CellBack(n, d, k.dMemory, k.dCell, k.squashed.At(frame, 0), k.cell.At(frame, 0), z, z.At(0, d), z.At(0, 2*d),
			z.At(0, 3*d))
		dz, _ := k.dIn(gatesIn)
		k.AddColumnSums(n, ops.Gates*d, dz.At(row, 0), z)
		k.Product(n, d, ops.Gates*d, k.dMemory, k.zero, z, k.recurrent.transposed)
		writeBack = k.WeightedWriteBack
	}
	dw, _ := k.dIn(attentionIn)
	de, _ := k.dIn(eraseIn)
	da, _ := k.dIn(addIn)
	writeBack(n, d, k.dMemory, k.dOut.Repeat(row), k.memory.At(frame, 0),
		perSlot(k.in(attentionIn), row), k.in(eraseIn).Repeat(row), k.in(addIn).Repeat(row),
		perSlot(dw, row), de.Repeat(row), da.Repeat(row))
}
