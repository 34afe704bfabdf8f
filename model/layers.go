package model

import "cldkt-gpu/ops"

// Embed records the mean embedding of the ids that a column lists, from a new table for so many ids.
func (n *Net) Embed(name string, ids, width, column int) *ops.Node {
	return n.Gather(n.embeddings(name, ids, width), column)
}

// EmbedAnswer is Embed with separate embeddings for right and wrong answers. The result holds the
// row's own outcome, so it may reach the logit only through an operation with Before set.
func (n *Net) EmbedAnswer(name string, ids, width, column int) *ops.Node {
	return n.GatherByOutcome(n.embeddings(name, 2*ids, width), column)
}

// embeddings has a row even for a log with no items.
func (n *Net) embeddings(name string, rows, width int) *ops.Param {
	return n.Table(name, max(rows, 1), width, ops.Normal(embeddingSpread))
}

// Recur records an LSTM, Dim wide, over the inputs side by side. With before, each row gets the
// hidden vector that the earlier rows left.
func (n *Net) Recur(name string, before bool, in ...*ops.Node) *ops.Node {
	gates := n.dense(name+".input", ops.Gates*n.Dim, ops.Identity, openForgetGate(n.Dim), in...)
	return n.LSTM(ops.LSTM{Recurrent: n.Weights(name+".recurrent", n.Dim, ops.Gates*n.Dim), Before: before}, gates)
}

// Norm records a layer normalisation.
func (n *Net) Norm(name string, x *ops.Node) *ops.Node {
	gain, bias := n.bias(name+".gain", x.Width, ops.Constant(1)), n.bias(name+".bias", x.Width, ops.Constant(0))
	return n.LayerNorm(ops.LayerNorm{Gain: gain, Bias: bias}, x)
}
