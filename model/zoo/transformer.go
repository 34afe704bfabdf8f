package zoo

import (
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// heads is the most, up to four, that share the width evenly.
func heads(n *model.Net) int { return min(n.Dim&-n.Dim, 4) }

// attend is a transformer block on x, given its projected queries and keys.
func attend(n *model.Net, name string, attention ops.Attention, x, query, key, values *ops.Node) *ops.Node {
	read := n.Attention(attention, query, key, n.Dense(name+".value", n.Dim, ops.Identity, values))
	x = n.Norm(name+".norm1", n.Add(x, n.Drop(n.Dense(name+".mix", n.Dim, ops.Identity, read))))

	wide := n.Drop(n.Dense(name+".widen", 2*n.Dim, ops.ReLU, x))
	return n.Norm(name+".norm2", n.Add(x, n.Drop(n.Dense(name+".narrow", n.Dim, ops.Identity, wide))))
}

// predictFrom records the logit, by two hidden layers.
func predictFrom(n *model.Net, knowledge, question *ops.Node) {
	hidden := n.Drop(n.Dense("hidden1", 2*n.Dim, ops.ReLU, knowledge, question))
	hidden = n.Drop(n.Dense("hidden2", n.Dim, ops.ReLU, hidden))
	n.Dense("output", 1, ops.Identity, hidden)
}
