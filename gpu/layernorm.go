//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) layerNorm(node *ops.Node, op ops.LayerNorm) backward {
	const epsilon = float32(ops.NormEpsilon)
	x := node.In[0]
	c.task("LayerNorm", c.value(x), node.Width, epsilon, c.weights(op.Gain), c.weights(op.Bias), c.result(node))
	return func() {
		dGain := c.floats(c.rows * node.Width)
		c.task("LayerNormBackward", c.value(x), node.Width, epsilon, c.weights(op.Gain), c.gradient(node), c.sink(x),
			out(dGain))
		c.sumOverRows(op.Gain, in(dGain))
		c.sumOverRows(op.Bias, c.gradient(node))
	}
}
