//go:build gpu

package gpu

import (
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

func (t tile) covering(rows, cols int) shape {
	return shape{[3]int{ceilDiv(rows, t.rows), ceilDiv(cols, t.cols), 1}, tileThreads}
}

type matrix struct {
	data  in
	width int
}

// joined is a Joined of kernels/linear.cu.
func joined(parts []matrix) fields {
	var all [ops.MaxLinearInputs]matrix
	copy(all[:], parts)
	var data, widths fields
	for _, part := range all {
		data, widths = append(data, part.data), append(widths, part.width)
	}
	return fields{data, widths}
}

func (c *compiler) linear(node *ops.Node, op ops.Linear) backward {
	var x []matrix
	for _, input := range node.In {
		x = append(x, matrix{c.value(input), input.Width})
	}
	c.launch("linear_forward", smallTile.covering(c.rows, node.Width),
		joined(x), c.weights(op.Weight), c.weights(op.Bias), int(op.Activation), c.result(node), node.Width)

	return func() {
		dy := c.gradient(node)
		if op.Activation != ops.Identity {
			c.launch("activation_backward", c.perElement(node), c.value(node), out(dy), node.Width, int(op.Activation))
		}
		weights := cu.DevicePtr(c.weights(op.Weight))
		for _, input := range node.In {
			if input.NeedsGradient {
				c.launch("linear_input_gradient", smallTile.covering(c.rows, input.Width),
					dy, node.Width, in(weights), c.sink(input), input.Width)
			}
			weights = floatAt(weights, input.Width*node.Width)
		}
		c.weightGradient(op.Weight, op.Bias, x, dy, 1)
	}
}

// weightGradient finds the gradients of weight and bias (which may be nil) in y = [x...] weight + bias,
// where x and y have rowsPerAnswer rows for each row of a batch.
func (c *compiler) weightGradient(weight, bias *ops.Param, x []matrix, dy in, rowsPerAnswer int) {
	const leastRowsPerSplit = 128
	rows, t := c.rows*rowsPerAnswer, smallTile
	if rowsPerAnswer > 1 && weight.Rows >= largeTile.rows && weight.Cols >= largeTile.cols {
		t = largeTile
	}
	colTiles, rowTiles := ceilDiv(weight.Cols, t.cols), 0
	for _, part := range x {
		rowTiles += ceilDiv(part.width, t.rows)
	}
	splits := max(1, min(t.perProcessor*c.backend.processors/(colTiles*rowTiles), rows/leastRowsPerSplit))
	params := []*ops.Param{weight}
	if bias != nil {
		params = append(params, bias)
		rowTiles++
	}
	partials, stride := c.partialSums(splits, params...)
	c.launch("weight_gradient_"+t.name, shape{[3]int{colTiles, rowTiles, splits}, tileThreads},
		rowsPerAnswer, joined(x), dy, weight.Cols, partials, stride)
}
