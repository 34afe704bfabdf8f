package conformance

import (
	"fmt"
	"math"

	"cldkt-gpu/ops"
)

// builder records layers with random weights, scaled to keep values near one.
type builder struct {
	*ops.Graph
	rows int
}

// drawn is a matrix of free values, one row for each row of the inputs.
func (b builder) drawn(name string, width int, init ops.Init) *ops.Node {
	return b.Gather(b.Table(name, b.rows, width, init), rowColumn)
}

func (b builder) input(name string, width int) *ops.Node { return b.drawn(name, width, ops.Normal(1)) }

func (b builder) weight(name string, rows, cols int) *ops.Param {
	return b.Param(name, rows, cols, ops.Normal(1/math.Sqrt(float64(rows))))
}

func (b builder) bias(name string, width int) *ops.Param {
	return b.Param(name, 1, width, ops.Normal(0.3))
}

func (b builder) linear(name string, width int, activation ops.Activation, in ...*ops.Node) *ops.Node {
	weight := b.weight(name+".weight", ops.TotalWidth(in), width)
	return b.Linear(ops.Linear{Weight: weight, Bias: b.bias(name+".bias", width), Activation: activation}, in...)
}

func (b builder) unbiased(name string, width int, activation ops.Activation, in ...*ops.Node) *ops.Node {
	return b.Linear(ops.Linear{Weight: b.weight(name+".weight", ops.TotalWidth(in), width), Activation: activation},
		in...)
}

func (b builder) block(name string, x *ops.Node) *ops.Node {
	var op ops.ResBlock
	for j := range ops.BlockConvs {
		op.Weights[j] = b.weight(fmt.Sprintf("%s.conv%d.weight", name, j), ops.ConvTaps*x.Width, x.Width)
		op.Biases[j] = b.bias(fmt.Sprintf("%s.conv%d.bias", name, j), x.Width)
	}
	return b.ResBlock(op, x)
}

// scan has an LSTM unless gates is nil.
func (b builder) scan(name string, attention, erase, add, gates *ops.Node) *ops.Node {
	op := ops.MemoryScan{Initial: b.Param(name+".initial", attention.Width, erase.Width, ops.Normal(1))}
	if gates != nil {
		op.Recurrent = b.weight(name+".recurrent", erase.Width, gates.Width)
	}
	return b.MemoryScan(op, attention, erase, add, gates)
}
