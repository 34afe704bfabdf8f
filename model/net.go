package model

import (
	"math"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/ops"
)

// The id columns of a model's inputs, which package encode describes.
const (
	SkillColumn      = encode.SkillColumn
	ItemColumn       = encode.ItemColumn
	CommonItemColumn = encode.CommonItemColumn
	AnswerColumn     = encode.AnswerColumn
)

// PlaceColumns returns the columns that list an answer's skill in one place, and that skill's items.
// They exist for a Definition with Neighbours.
func PlaceColumns(place int) (skill, items int) { return encode.PlaceColumns(place) }

// Net is the graph that a model's Forward records on, with the layers that models share.
type Net struct {
	*ops.Graph
	Config
	Skills, Items, CommonItems int // the ids in each column
	Places                     int // the pairs of PlaceColumns

	probe *slotProbe // nil except in a SlotGraph
}

// Dense records a fully connected layer over the inputs side by side. Nil inputs are left out.
func (n *Net) Dense(name string, width int, activation ops.Activation, in ...*ops.Node) *ops.Node {
	return n.Layer(name, width, activation, ops.Constant(0), in...)
}

// Project records a product with a matrix of weights, and no bias.
func (n *Net) Project(name string, width int, in ...*ops.Node) *ops.Node {
	return n.Layer(name, width, ops.Identity, nil, in...)
}

// Layer is Dense whose bias starts as given. A nil bias is left out.
func (n *Net) Layer(name string, width int, activation ops.Activation, bias ops.Init, in ...*ops.Node) *ops.Node {
	var present []*ops.Node
	for _, node := range in {
		if node != nil {
			present = append(present, node)
		}
	}
	op := ops.Linear{Weight: n.Weights(name+".weight", ops.TotalWidth(present), width), Activation: activation}
	if bias != nil {
		op.Bias = n.Bias(name+".bias", width, bias)
	}
	return n.Linear(op, present...)
}

// Weights declares a matrix whose products start with about the spread of its inputs.
func (n *Net) Weights(name string, rows, cols int) *ops.Param {
	return n.Param(name, rows, cols, ops.Uniform(math.Sqrt(6/float64(rows+cols))))
}

// Bias declares a row of weights that does not decay.
func (n *Net) Bias(name string, width int, init ops.Init) *ops.Param {
	p := n.Param(name, 1, width, init)
	p.DecayScale = 0
	return p
}

// Fixed declares a matrix that training leaves as it starts.
func (n *Net) Fixed(name string, rows, cols int, init ops.Init) *ops.Param {
	p := n.Param(name, rows, cols, init)
	p.RateScale = 0
	return p
}

// Drop records dropout at the configured rate.
func (n *Net) Drop(x *ops.Node) *ops.Node { return n.Graph.Dropout(x, n.Config.Dropout) }
