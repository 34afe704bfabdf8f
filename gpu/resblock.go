//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) resBlock(node *ops.Node, op ops.ResBlock) backward {
	// The rows that a block owns are kOwned of kernels/resblock.cu.
	variant, owned := "any", 24
	if node.Width == 16 {
		variant, owned = "16", 60
	}
	x, stretches := node.In[0], ceilDiv(c.capacity.WindowLen, owned)
	grid := shape{[3]int{c.capacity.Windows, stretches, 1}, blockThreads}
	hidden := c.forBackward(c.rows * (ops.BlockConvs - 1) * node.Width)
	var weights, biases fields
	var params []*ops.Param
	for conv := range ops.BlockConvs {
		weights, biases = append(weights, c.weights(op.Weights[conv])), append(biases, c.weights(op.Biases[conv]))
		params = append(params, op.Weights[conv], op.Biases[conv])
	}
	block := fields{weights, biases, c.value(x), out(hidden), node.State}
	c.launch("resblock_forward_"+variant, grid, block, node.Width, c.result(node))

	return func() {
		partials, _ := c.partialSums(c.capacity.Windows*stretches, params...)
		c.launch("resblock_backward_"+variant, grid, block, node.Width, c.value(node), c.gradient(node), c.sink(x), partials)
	}
}
