package ops

// MaxPoolInputs is the most matrices that one Pool reads.
const MaxPoolInputs = 5

// Pool is a weighted mean over a row's members f, which are that row of each input:
//
//	out = sum over f of softmax(f . Weight)(f) f
//
// With Recall, the last input does not give its own row. It gives the latest earlier rows of the
// window whose key in Column equals this row's, up to Recall of them. No state is carried.
type Pool struct {
	Weight         *Param // (1, Width), or nil for the plain mean
	Recall, Column int
}

// Params implements Op.
func (o Pool) Params() []*Param { return present(o.Weight) }

// Own is how many of so many inputs give their own row.
func (o Pool) Own(inputs int) int { return inputs - min(o.Recall, 1) }

// Pool records the mean over inputs of one width.
func (g *Graph) Pool(op Pool, in ...*Node) *Node {
	require(op.Recall >= 0 && op.Own(len(in)) > 0 && len(in) <= MaxPoolInputs, "cannot pool %d inputs", len(in))
	width := in[0].Width
	for _, node := range in {
		require(node.Width == width, "cannot pool widths %d and %d", width, node.Width)
	}
	if op.Weight != nil {
		op.Weight.requireShape(1, width)
	}
	return g.record(op, width, 0, in...)
}
