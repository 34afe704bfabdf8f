//go:build gpu

package gpu

import "cldkt-gpu/ops"

func (c *compiler) features(node *ops.Node, op ops.Features) backward {
	c.task("Features", c.featureList(op.From, node.Width), float32(ops.FeatureUnit), c.result(node), node.Width)
	return nil
}

func (c *compiler) oneHot(node *ops.Node, op ops.OneHot) backward {
	c.task("OneHot", c.featureList(op.From, node.Width/op.Bins), op.Bins, op.Step, c.result(node), node.Width)
	return nil
}

func (c *compiler) gather(node *ops.Node, op ops.Gather) backward {
	var outcomes unordered
	if op.ByOutcome {
		outcomes = c.input(c.inputs.Outcomes)
	}
	ids := c.column(op.Column)
	column := fields{
		c.input(bytesOf(ids.Keys)), c.input(bytesOf(ids.Start)), c.input(bytesOf(ids.Members)),
		c.input(bytesOf(ids.Places)), outcomes,
	}
	c.task("Gather", column, c.weights(op.Table), c.result(node), node.Width)

	table := c.tableGradient(op.Table)
	table.terms += c.rows
	return func() {
		c.task("GatherBackward", column, c.gradient(node), node.Width, table.buffers, float32(table.terms))
	}
}

func (c *compiler) positions(node *ops.Node, table *ops.Param) backward {
	c.launch("positions_forward", c.perElement(node), c.weights(table), table.Rows, node.Width, c.result(node))
	return func() {
		dTable, _ := c.partialSums(1, table)
		c.launch("positions_backward", threadPer(table.Len()), c.gradient(node), table.Rows, node.Width, dTable)
	}
}
