package ops

// Activation is applied to each element of a Linear's result.
type Activation int

// The activations.
const (
	Identity Activation = iota
	ReLU
	Sigmoid
	Tanh
)

// MaxLinearInputs is the most matrices that one Linear joins.
const MaxLinearInputs = 4

// Linear is Activation([In...] Weight + Bias), with the inputs side by side.
type Linear struct {
	Weight     *Param // (sum of the inputs' widths, Width)
	Bias       *Param // (1, Width), or nil
	Activation Activation
}

// Params implements Op.
func (o Linear) Params() []*Param { return present(o.Weight, o.Bias) }

// Linear records a fully connected layer.
func (g *Graph) Linear(op Linear, in ...*Node) *Node {
	require(len(in) <= MaxLinearInputs, "%s has too many inputs", op.Weight.Name)
	op.Weight.requireShape(TotalWidth(in), op.Weight.Cols)
	if op.Bias != nil {
		op.Bias.requireShape(1, op.Weight.Cols)
	}
	return g.record(op, op.Weight.Cols, 0, in...)
}

// TotalWidth is the width of nodes set side by side.
func TotalWidth(nodes []*Node) int {
	width := 0
	for _, node := range nodes {
		width += node.Width
	}
	return width
}
