package cpu

import (
	"unsafe"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

type features struct {
	site
	op ops.Features
}

func (k features) forward() {
	wanted := k.inputs.Features[k.op.From:][:k.node.Width]
	for col := 0; col < len(wanted); {
		f, count := &wanted[col], sideBySide(wanted[col:])
		for row, input := range k.sources {
			out := k.out.Data[row*len(wanted)+col:][:count]
			for i, fixed := range f.Values[f.Places.Of(input)*f.Stride+f.Offset:][:count] {
				out[i] = float32(fixed) * ops.FeatureUnit
			}
		}
		col += count
	}
}

// sideBySide counts the first features that are neighbouring columns of one matrix.
func sideBySide(all []ops.Feature) int {
	for i := range all {
		if unsafe.SliceData(all[i].Values) != unsafe.SliceData(all[0].Values) || all[i].Offset != all[0].Offset+i {
			return i
		}
	}
	return len(all)
}

func (features) backward() {}

type gather struct {
	site
	op ops.Gather
}

func (k gather) forward() {
	table, column, width := k.weightsOf(k.op.Table), &k.inputs.Columns[k.op.Column], k.node.Width
	for row, input := range k.sources {
		out, ids := k.out.Row(row, width), column.IDs(input)
		if len(ids) == 1 {
			copy(out, table.Row(k.op.TableRow(ids[0], k.inputs.Outcomes[input]), width))
			continue
		}
		clear(out)
		k.scalar[0] = 1 / float32(len(ids))
		for _, id := range ids {
			embedding := table.Repeat(k.op.TableRow(id, k.inputs.Outcomes[input]))
			k.ScaleAdd(1, width, simd.Flat(out), embedding, simd.Flat(k.scalar[:]))
		}
	}
}

// backward only sets the gradient aside, because passes would add to the same table rows at once.
func (k gather) backward() {
	copy(k.optimiser.rowGradients[k.node.ID].At(k.pass.firstRow, 0).Data, k.dOut.Data[:k.size()])
}

// table updates the rows of one table that a batch read.
type table struct {
	*optimiser
	param   *ops.Param
	readers []*ops.Node
	touched []int
	marked  []bool
	share   [1]float32
	factors adamFactors
}

func newTable(o *optimiser, p *ops.Param) *table {
	t := &table{optimiser: o, param: p, touched: make([]int, 0, p.Rows), marked: make([]bool, p.Rows)}
	for node := range o.graph.Backward() {
		if op, ok := node.Op.(ops.Gather); ok && op.Table == p {
			t.readers = append(t.readers, node)
			o.rowGradients[node.ID] = matrix(o.capacity.Windows*o.capacity.WindowLen, node.Width)
		}
	}
	return t
}

func (t *table) update() {
	for _, node := range t.readers {
		t.scatter(node)
	}
	t.factors = t.factorsOf(t.param)
	for _, row := range t.touched {
		t.marked[row] = false
		if t.apply {
			t.adam(t.param.Offset+row*t.param.Cols, t.param.Cols, &t.factors)
		}
	}
	t.touched = t.touched[:0]
}

func (t *table) scatter(node *ops.Node) {
	op := node.Op.(ops.Gather)
	column := &t.inputs.Columns[op.Column]
	gradient := simd.Mat{Data: t.param.Of(t.buffers[ops.Gradients]), Stride: node.Width}
	whole := pass{windows: t.plan.windows}
	for row, input := range whole.eachRow {
		ids := column.IDs(input)
		t.share[0] = 1 / float32(len(ids))
		for _, id := range ids {
			target := op.TableRow(id, t.inputs.Outcomes[input])
			if !t.marked[target] {
				t.marked[target] = true
				t.touched = append(t.touched, target)
			}
			t.ScaleAdd(1, node.Width, gradient.Repeat(target), t.rowGradients[node.ID].Repeat(row),
				simd.Flat(t.share[:]))
		}
	}
}
