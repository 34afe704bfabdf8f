//go:build gpu

package gpu

import (
	"slices"

	"cldkt-gpu/ops"
)

// mostStacked is kMostStacked of kernels/resblock.cu.
const mostStacked = 4

// stretchVariant picks a Stretch of kernels/resblock.cu: the rows that it computes, and the deepest
// stack that leaves most of them its own.
func stretchVariant(channels int) (name string, rows, deepest int) {
	if channels == 16 {
		return "16", 64, mostStacked
	}
	return "any", 28, 2
}

// feedsOnlyABlock says whether a node's one reader is a residual block.
func (c *compiler) feedsOnlyABlock(node *ops.Node) bool {
	readers := slices.DeleteFunc(slices.Clone(c.graph.Nodes), func(n *ops.Node) bool {
		return !slices.Contains(n.In, node)
	})
	if len(readers) != 1 {
		return false
	}
	_, isBlock := readers[0].Op.(ops.ResBlock)
	return isBlock
}

// resBlock leaves a block to the next if it can, and the last of a stack launches them all.
func (c *compiler) resBlock(node *ops.Node) backward {
	variant, rows, deepest := stretchVariant(node.Width)
	stacked := append(c.stacks[node.In[0]], node)
	if len(stacked) < deepest && c.feedsOnlyABlock(node) {
		c.stacks[node] = stacked
		return func() {}
	}
	overlap := (len(stacked)*ops.BlockConvs - 1) * (ops.ConvTaps - 1)
	stretches := 1 + ceilDiv(max(c.capacity.WindowLen-rows, 0), rows-overlap)
	grid := shape{[3]int{c.capacity.Windows, stretches, 1}, blockThreads}
	var writing, reading fields
	var params []*ops.Param
	for _, level := range stacked {
		op := level.Op.(ops.ResBlock)
		var weights, biases fields
		for conv := range ops.BlockConvs {
			weights = append(weights, c.weights(op.Weights[conv]))
			biases = append(biases, c.weights(op.Biases[conv]))
			params = append(params, op.Weights[conv], op.Biases[conv])
		}
		hidden := c.forBackward(c.rows * (ops.BlockConvs - 1) * node.Width)
		x := c.value(level.In[0])
		writing = append(writing, fields{weights, biases, x, out(hidden), c.result(level), level.State})
		reading = append(reading, fields{weights, biases, x, in(hidden), c.value(level), level.State})
	}
	stack := func(levels fields) fields {
		padding := slices.Repeat(levels[:1], mostStacked-len(levels))
		return fields{len(levels), node.Width, slices.Concat(levels, padding)}
	}
	c.launch("resblock_forward_"+variant, grid, stack(writing))

	return func() {
		partials, _ := c.partialSums(c.capacity.Windows*stretches, params...)
		c.launch("resblock_backward_"+variant, grid, stack(reading), c.gradient(node),
			c.sink(stacked[0].In[0]), partials)
	}
}
