//go:build gpu

package gpu

import "cldkt-gpu/ops"

// lstmVariant picks the kernels of kernels/lstm.cu, and the units that their blocks cover.
func lstmVariant(dim int) (name string, units int) {
	switch {
	case dim <= 32:
		return "32", 32
	case dim <= 64:
		return "64", 64
	}
	return "any", roundUp(dim, 16)
}

func (c *compiler) lstm(node *ops.Node, op ops.LSTM) backward {
	gateInputs, dim := node.In[0], node.Width
	variant, units := lstmVariant(dim)
	grid := blocks(ceilDiv(c.capacity.Windows, slotGroup), slotGroup*units)
	hiddens, gates := c.forBackward(c.rows*dim), c.forBackward(c.rows*gateInputs.Width)
	scan := fields{
		c.value(gateInputs), c.weights(op.Recurrent), out(hiddens), out(c.forBackward(c.rows * dim)), out(gates),
		dim, node.State, op.Before,
	}
	c.launch("lstm_forward_"+variant, grid, scan, c.result(node))
	return func() {
		c.launch("lstm_backward_"+variant, grid, scan, c.gradient(node), c.sink(gateInputs))
		c.weightGradient(op.Recurrent, nil, []matrix{{in(hiddens), dim}}, in(gates), 1)
	}
}
