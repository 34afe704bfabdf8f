//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) lstm(node *ops.Node, op ops.LSTM) backward {
	gateInputs, dim := node.In[0], node.Width
	variant, units := recurrentVariant(dim)
	grid := blocks(ceilDiv(c.capacity.Windows, slotGroup), slotGroup*units)
	hiddens, gates := c.forBackward(c.rows*dim), c.forBackward(c.rows*gateInputs.Width)
	scan := fields{
		c.value(gateInputs), c.packRecurrent(op.Recurrent, units),
		out(hiddens), out(c.forBackward(c.rows * dim)), out(gates),
		dim, node.State, op.Before,
	}
	c.launch("lstm_forward_"+variant, grid, scan, c.result(node))
	return func() {
		c.launch("lstm_backward_"+variant, grid, scan, c.gradient(node), c.sink(gateInputs))
		c.weightGradient(op.Recurrent, nil, []matrix{{in(hiddens), dim}}, in(gates), 1)
	}
}
