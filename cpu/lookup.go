package cpu

import (
	"unsafe"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

type features struct {
	site
	op ops.Features
	// starts has where each of the pass's rows starts in a matrix of features.
	starts []int
}

func newFeatures(at site, op ops.Features) *features {
	return &features{at, op, make([]int, at.plan.passRows)}
}

// forward goes down one column at a time, so that the rows' cache misses overlap.
func (k *features) forward() {
	width, starts := k.node.Width, k.starts[:k.pass.rows]
	var located *ops.Feature
	for col := range width {
		f := &k.inputs.Features[k.op.From+col]
		if located == nil || !sameRows(f, located) {
			k.locate(f)
			located = f
		}
		values, out := f.Values[f.Offset:], k.out.Data[col:]
		for row, start := range starts {
			out[row*width] = float32(values[start]) * ops.FeatureUnit
		}
	}
}

func sameRows(a, b *ops.Feature) bool {
	return a.Stride == b.Stride && unsafe.SliceData(a.Places) == unsafe.SliceData(b.Places)
}

func (k *features) locate(f *ops.Feature) {
	for row, input := range k.sources {
		k.starts[row] = f.Places.Of(input) * f.Stride
	}
}

func (*features) backward() {}

type gather struct {
	site
	op ops.Gather
}

func (k gather) forward() {
	table, column, width := k.weightsOf(k.op.Table), &k.inputs.Columns[k.op.Column], k.node.Width
	for row, input := range k.pass.eachRow {
		out, ids := k.out.Row(row, width), column.IDs(input)
		if len(ids) == 1 {
			copy(out, table.Row(k.op.TableRow(ids[0], k.inputs.Outcomes[input]), width))
			continue
		}
		clear(out)
		k.scalar[0] = 1 / float32(len(ids))
		for _, id := range ids {
			k.ScaleAdd(1, width, simd.Flat(out), table.Repeat(k.op.TableRow(id, k.inputs.Outcomes[input])), simd.Flat(k.scalar[:]))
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
				t.marked[target], t.touched = true, append(t.touched, target)
			}
			t.ScaleAdd(1, node.Width, gradient.Repeat(target), t.rowGradients[node.ID].Repeat(row), simd.Flat(t.share[:]))
		}
	}
}
