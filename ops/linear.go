package ops

import "slices"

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

// Again records the same layer as a Linear node, weights and all, on other inputs of the same widths.
func (g *Graph) Again(layer *Node, in ...*Node) *Node {
	op, linear := layer.Op.(Linear)
	require(linear && slices.EqualFunc(in, layer.In, func(a, b *Node) bool { return a.Width == b.Width }),
		"cannot repeat node %d", layer.ID)
	for _, p := range op.Params() {
		p.used = false
	}
	return g.Linear(op, in...)
}

// TotalWidth is the width of nodes set side by side.
func TotalWidth(nodes []*Node) int {
	width := 0
	for _, node := range nodes {
		width += node.Width
	}
	return width
}
