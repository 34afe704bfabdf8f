//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) attention(node *ops.Node, op ops.Attention) backward {
	query, key, value := node.In[0], node.In[1], node.In[2]
	attention := fields{c.value(query), c.value(key), c.value(value), c.weights(op.Decay), node.Width,
		op.Heads, op.Before}
	queries := c.rows * op.Heads
	c.launch("attention_forward", threadPer(queries), attention, c.result(node))
	return func() {
		pairs := fields{out(c.floats(queries * c.capacity.WindowLen)), out(c.floats(queries * c.capacity.WindowLen))}
		dDecay := c.floats(queries)
		c.launch("attention_backward_pairs", threadPer(queries), attention, c.value(node), c.gradient(node), pairs,
			out(dDecay))
		c.launch("attention_backward_inputs", c.perElement(node), attention, c.gradient(node), pairs, c.sink(query),
			c.sink(key), c.sink(value))
		c.sumOverRows(op.Decay, in(dDecay))
	}
}
