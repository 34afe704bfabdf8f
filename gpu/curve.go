//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) curve(node *ops.Node) backward {
	shape, given := node.In[0], node.In[1]
	slopes := c.floats(c.rows * shape.Width)
	c.launch("curve_forward", threadPer(c.rows), c.value(shape), c.value(given), given.Width-ops.CurveGiven,
		c.result(node), out(slopes))
	return func() {
		c.launch("curve_backward", c.perElement(shape), in(slopes), c.gradient(node), c.sink(shape), shape.Width)
	}
}
