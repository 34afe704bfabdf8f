//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) dot(node *ops.Node) backward {
	a, b := node.In[0], node.In[1]
	c.task("Dot", c.value(a), c.value(b), c.result(node), a.Width)
	return func() {
		c.task("DotBackward", c.value(a), c.value(b), c.gradient(node), c.sink(a), c.sink(b), a.Width)
	}
}

// sumOverRows finds the gradient of a parameter, which may be nil, from a term for each row of the batch.
func (c *compiler) sumOverRows(p *ops.Param, terms in) {
	const rowsPerSplit = 32
	if p == nil {
		return
	}
	splits := ceilDiv(c.rows, rowsPerSplit)
	partials, _ := c.partialSums(splits, p)
	c.launch("column_sums", threadPer(splits*p.Len()), terms, p.Len(), partials, splits)
}
