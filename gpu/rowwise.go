//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) softmax(node *ops.Node) backward {
	x := node.In[0]
	c.task("Softmax", c.value(x), c.result(node), node.Width)
	return func() {
		c.task("SoftmaxBackward", c.value(node), c.gradient(node), c.sink(x), node.Width)
	}
}

func (c *compiler) add(node *ops.Node) backward {
	a, b := node.In[0], node.In[1]
	c.task("Add", c.value(a), c.value(b), c.result(node), node.Width)
	return func() {
		c.task("AddBackward", c.gradient(node), c.sink(a), c.sink(b), node.Width)
	}
}

func (c *compiler) mul(node *ops.Node) backward {
	a, b := node.In[0], node.In[1]
	c.task("Mul", c.value(a), c.value(b), c.result(node), a.Width, b.Width)
	return func() {
		c.task("MulBackward", c.value(a), c.value(b), c.gradient(node), c.sink(a), c.sink(b), a.Width, b.Width)
	}
}

func (c *compiler) dropout(node *ops.Node, op ops.Dropout) backward {
	mask := func(from in, sink fields) {
		c.task("Dropout", from, sink, node.Width, node.ID, int(op.Threshold), op.Scale())
	}
	mask(c.value(node.In[0]), fields{c.result(node), false})
	return func() { mask(c.gradient(node), c.sink(node.In[0])) }
}
