//go:build gpu

package gpu

import (
	"slices"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// tile mirrors a Tile of kernels/tile.cuh.
type tile struct {
	name       string
	rows, cols int
	// perProcessor is how many blocks of a weight gradient each multiprocessor should get.
	perProcessor int
}

var (
	smallTile = tile{"small", 32, 64, 3}
	largeTile = tile{"large", 64, 128, 2}
)

const tileThreads = 128

// mostNarrow is kNarrow of kernels/layer.cuh.
const mostNarrow = 4

func (t tile) covering(rows, cols int) shape {
	return blocks(ceilDiv(rows, t.rows)*ceilDiv(cols, t.cols), tileThreads)
}

type matrix struct {
	data  in
	width int
}

// joined is a Joined of kernels/layer.cuh.
func joined(parts []matrix) fields {
	var all [ops.MaxLinearInputs]matrix
	copy(all[:], parts)
	var data, widths fields
	for _, part := range all {
		data = append(data, part.data)
		widths = append(widths, part.width)
	}
	return fields{data, widths}
}

func (c *compiler) linear(node *ops.Node, op ops.Linear) backward {
	var x []matrix
	for _, input := range node.In {
		x = append(x, matrix{c.value(input), input.Width})
	}
	layer := fields{joined(x), c.weights(op.Weight), c.weights(op.Bias), int(op.Activation), c.result(node), node.Width}
	narrow := node.Width <= mostNarrow
	if narrow {
		c.task("NarrowLayer", layer...)
	} else {
		c.job("linear_forward", smallTile.covering(c.rows, node.Width), layer...)
	}

	return func() {
		dy := c.gradient(node)
		if op.Activation != ops.Identity {
			c.task("ActivationBackward", c.value(node), out(dy), node.Width, int(op.Activation))
		}
		weights := cu.DevicePtr(c.weights(op.Weight))
		for _, input := range node.In {
			if input.NeedsGradient && narrow {
				c.task("NarrowLayerBackward", dy, in(weights), node.Width, c.sink(input), input.Width)
			} else if input.NeedsGradient {
				c.owed[input] = append(c.owed[input], product{dy, in(weights), node.Width})
			}
			weights = floatAt(weights, input.Width*node.Width)
		}
		c.weightGradient(op.Weight, op.Bias, x, dy, 1)
	}
}

// product is dy weights', a layer's term of the gradient of one of its inputs.
type product struct {
	dy, weights in
	width       int
}

// inputGradient adds up the terms that layers owe to a node's gradient. As jobs of their own they
// would have to take turns.
func (c *compiler) inputGradient(node *ops.Node) {
	const mostReaders = 6 // kMaxReaders of kernels/linear.cu
	for some := range slices.Chunk(c.owed[node], mostReaders) {
		var all [mostReaders]product
		copy(all[:], some)
		var dy, weights, widths fields
		for _, term := range all {
			dy = append(dy, term.dy)
			weights = append(weights, term.weights)
			widths = append(widths, term.width)
		}
		c.job("linear_input_gradient", smallTile.covering(c.rows, node.Width), dy, weights, widths, c.sink(node),
			node.Width)
	}
	delete(c.owed, node)
}

// weightGradient finds the gradients of weight and bias (which may be nil) in y = [x...] weight + bias,
// where x and y have rowsPerAnswer rows for each row of a batch.
func (c *compiler) weightGradient(weight, bias *ops.Param, x []matrix, dy in, rowsPerAnswer int) {
	const leastRowsPerSplit = 128
	// The splits set the order of the sums, so they are planned for one size of card, whichever runs them.
	const processors = 132
	rows, t := c.rows*rowsPerAnswer, smallTile
	if rowsPerAnswer > 1 && weight.Rows >= largeTile.rows && weight.Cols >= largeTile.cols {
		t = largeTile
	}
	colTiles, rowTiles := ceilDiv(weight.Cols, t.cols), 0
	for _, part := range x {
		rowTiles += ceilDiv(part.width, t.rows)
	}
	splits := max(1, min(t.perProcessor*processors/(colTiles*rowTiles), rows/leastRowsPerSplit))
	params := []*ops.Param{weight}
	if bias != nil {
		params = append(params, bias)
		rowTiles++
	}
	partials, stride := c.partialSums(splits, params...)
	c.job("weight_gradient_"+t.name, blocks(colTiles*rowTiles*splits, tileThreads),
		rowsPerAnswer, joined(x), dy, weight.Cols, partials, stride, splits).late = true
}
