package ops

// LSTM walks a hidden vector h and a cell c, each d wide, along a window. Its input is the gates'
// input z (4d):
//
//	[in, forget, output, candidate] = z + h Recurrent
//	c = sigmoid(forget) c + sigmoid(in) tanh(candidate)
//	h = sigmoid(output) tanh(c)
//
// A history starts from zeros. The state is h, then c.
type LSTM struct {
	Recurrent *Param // (d, 4d)
	// Before yields h from before each row's step, which owes nothing to the row's own input.
	Before bool
}

// Params implements Op.
func (o LSTM) Params() []*Param { return []*Param{o.Recurrent} }

// LSTM records the recurrence.
func (g *Graph) LSTM(op LSTM, gates *Node) *Node {
	dim := op.Recurrent.Rows
	require(dim <= MaxDim && gates.Width == Gates*dim, "bad LSTM, %d wide with %d gate inputs", dim, gates.Width)
	op.Recurrent.requireShape(dim, Gates*dim)
	return g.record(op, dim, 2*dim, gates)
}
