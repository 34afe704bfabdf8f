package ops

// Dot is each row's inner product of two matrices of one width.
type Dot struct{ parameterless }

// Dot records a . b, which is one column wide.
func (g *Graph) Dot(a, b *Node) *Node {
	require(a.Width == b.Width, "no inner product of widths %d and %d", a.Width, b.Width)
	return g.record(Dot{}, 1, 0, a, b)
}
