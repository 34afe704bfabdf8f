//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) pool(node *ops.Node, op ops.Pool) backward {
	var inputs [ops.MaxPoolInputs]*ops.Node
	copy(inputs[:], node.In)
	var values fields
	for _, input := range inputs {
		if input == nil {
			values = append(values, in(0))
		} else {
			values = append(values, c.value(input))
		}
	}
	own := op.Own(len(node.In))
	pool := fields{values, c.weights(op.Weight), node.Width, own, op.Recall}
	rows := fields{out(c.floats(c.rows * len(node.In))), out(c.floats(c.rows)), out(c.floats(c.rows))}
	column := c.column(op.Column)
	c.launch("pool_prepare", threadPer(c.rows*len(node.In)), pool,
		c.input(bytesOf(column.Keys)), c.input(bytesOf(column.Places)), rows)
	c.launch("pool_forward", c.perElement(node), pool, rows, c.result(node))

	return func() {
		var sinks fields
		for _, input := range inputs {
			sinks = append(sinks, c.sink(input))
		}
		places := c.rows * (own + op.Recall)
		members, dWeight := fields{out(c.floats(places)), out(c.floats(places))}, c.floats(c.rows*node.Width)
		c.launch("pool_backward_members", threadPer(c.rows), pool, rows, c.value(node), c.gradient(node), members)
		c.launch("pool_backward_inputs", c.perElement(node), pool, rows, c.gradient(node), members, sinks, out(dWeight))
		c.sumOverRows(op.Weight, in(dWeight))
	}
}
