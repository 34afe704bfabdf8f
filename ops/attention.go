package ops

// Attention is causal multi-head attention within a window, and carries no state. Its inputs are
// queries, keys and values of one width, which the heads share out evenly. For each head, row t
// attends to the rows j <= t:
//
//	s(j) = query(t) . key(j) / sqrt(head's width)
//	out  = sum over j of softmax(s)(j) value(j)
//
// With Decay it is monotonic: a score fades with a distance that counts the rows in between by how
// much they matter. Gradients flow through that distance too.
//
//	distance(j) = (t - j) * sum over i > j of softmax(s)(i)
//	s(j)        = s(j) exp(-exp(Decay(head)) distance(j))
type Attention struct {
	Heads int
	Decay *Param // (1, Heads), or nil
	// Before leaves out j = t. A window's first row then yields zeros.
	Before bool
}

// Params implements Op.
func (o Attention) Params() []*Param { return present(o.Decay) }

// Attention records the attention. One node may serve as several inputs.
func (g *Graph) Attention(op Attention, query, key, value *Node) *Node {
	width := query.Width
	require(op.Heads > 0 && width%op.Heads == 0 && key.Width == width && value.Width == width,
		"bad attention with %d heads over widths %d, %d and %d", op.Heads, width, key.Width, value.Width)
	if op.Decay != nil {
		op.Decay.requireShape(1, op.Heads)
	}
	return g.record(op, width, 0, query, key, value)
}
