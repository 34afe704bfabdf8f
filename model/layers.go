package model

import (
	"math/rand/v2"

	"cldkt-gpu/ops"
)

// EmbeddingSpread is the standard deviation that embeddings start with.
const EmbeddingSpread = 0.1

// Embed records the mean embedding of the ids that a column lists, from a new table for so many ids.
func (n *Net) Embed(name string, ids, width, column int) *ops.Node {
	return n.Gather(n.Embeddings(name, ids, width), column)
}

// EmbedAnswer is Embed with separate embeddings for right and wrong answers. The result holds the
// row's own outcome, so it may reach the logit only through an operation with Before set.
func (n *Net) EmbedAnswer(name string, ids, width, column int) *ops.Node {
	return n.GatherByOutcome(n.Embeddings(name, 2*ids, width), column)
}

// Embeddings declares a table. It has a row even for a log with no items.
func (n *Net) Embeddings(name string, rows, width int) *ops.Param {
	return n.Table(name, max(rows, 1), width, ops.Normal(EmbeddingSpread))
}

// Recur records an LSTM, Dim wide, over the inputs side by side. With before, each row gets the
// hidden vector that the earlier rows left.
func (n *Net) Recur(name string, before bool, in ...*ops.Node) *ops.Node {
	gates := n.Layer(name+".input", ops.Gates*n.Dim, ops.Identity, OpenForgetGate(n.Dim), in...)
	return n.LSTM(ops.LSTM{Recurrent: n.Weights(name+".recurrent", n.Dim, ops.Gates*n.Dim), Before: before}, gates)
}

// Norm records a layer normalisation.
func (n *Net) Norm(name string, x *ops.Node) *ops.Node {
	gain, bias := n.Bias(name+".gain", x.Width, ops.Constant(1)), n.Bias(name+".bias", x.Width, ops.Constant(0))
	return n.LayerNorm(ops.LayerNorm{Gain: gain, Bias: bias}, x)
}

// OpenForgetGate starts an LSTM by remembering.
func OpenForgetGate(dim int) ops.Init {
	return func(_ *rand.Rand, index int) float32 {
		if index/dim == 1 {
			return 2
		}
		return 0
	}
}
