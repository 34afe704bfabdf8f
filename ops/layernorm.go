package ops

// NormEpsilon is added to a row's variance.
const NormEpsilon = 1e-5

// LayerNorm is (x - mean) / sqrt(variance + NormEpsilon) Gain + Bias, by each row's own mean and
// variance.
type LayerNorm struct{ Gain, Bias *Param } // each (1, Width)

// Params implements Op.
func (o LayerNorm) Params() []*Param { return []*Param{o.Gain, o.Bias} }

// LayerNorm records a normalisation of each row.
func (g *Graph) LayerNorm(op LayerNorm, x *Node) *Node {
	op.Gain.requireShape(1, x.Width)
	op.Bias.requireShape(1, x.Width)
	return g.record(op, x.Width, 0, x)
}
