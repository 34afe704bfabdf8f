//go:build gpu

package gpu

import (
	"fmt"
	"slices"

	"cldkt-gpu/ops"
)

func (c *compiler) requireFeatures(count int) {
	if count > c.inputs.FeatureWidth {
		c.fail(fmt.Errorf("the model reads %d features, and the data has %d", count, c.inputs.FeatureWidth))
	}
}

func (c *compiler) features(node *ops.Node, op ops.Features) backward {
	c.requireFeatures(op.From + node.Width)
	c.launch("features_forward", c.perElement(node),
		in(c.data.features), c.inputs.FeatureWidth, op.From, float32(ops.FeatureUnit), c.result(node), node.Width)
	return nil
}

func (c *compiler) oneHot(node *ops.Node, op ops.OneHot) backward {
	c.requireFeatures(op.From + node.Width/op.Bins)
	c.launch("one_hot_forward", c.perElement(node),
		in(c.data.features), c.inputs.FeatureWidth, op.From, op.Bins, op.Step, c.result(node), node.Width)
	return nil
}

func (c *compiler) gather(node *ops.Node, op ops.Gather) backward {
	c.fail(checkIDs(&c.inputs.Columns[op.Column], op))
	var outcomes in
	if op.ByOutcome {
		outcomes = in(c.data.outcomes)
	}
	ids := c.data.columns[op.Column]
	column := fields{in(ids.keys), in(ids.start), in(ids.members), outcomes}
	c.launch("gather_forward", c.perElement(node), column, c.weights(op.Table), c.result(node), node.Width)

	table := c.tableGradient(op.Table)
	table.terms += c.rows
	return func() {
		c.launch("gather_backward", c.perElement(node), column, c.gradient(node), node.Width, table.buffers, float32(table.terms))
	}
}

// checkIDs refuses an id past the table's end, which a card would read and write without a word.
func checkIDs(column *ops.Column, op ops.Gather) error {
	ids, limit := column.Keys, op.Table.Rows
	if column.Start != nil {
		ids = column.Members
	}
	if op.ByOutcome {
		limit /= 2
	}
	if len(ids) > 0 && int(slices.Max(ids)) >= limit {
		return fmt.Errorf("the data has id %d, and %s holds %d", slices.Max(ids), op.Table.Name, limit)
	}
	return nil
}
