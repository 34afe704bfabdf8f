//go:build gpu

package gpu

import "cldkt-gpu/ops"

// slotGroup is how many recurrences one block walks: kGroup of kernels/recurrent.cuh.
const slotGroup = 4

// recurrentVariant picks the kernels for an LSTM of this width, and the units that their blocks cover.
func recurrentVariant(dim int) (name string, units int) {
	switch {
	case dim <= 32:
		return "upto32", 32
	case dim <= 64:
		return "upto64", 64
	case dim <= 128:
		return "upto128", roundUp(dim, 16)
	}
	return "upto256", roundUp(dim, 16)
}

// packRecurrent returns an LSTM's recurrent weights as the forward and the backward scan read them.
func (c *compiler) packRecurrent(weights *ops.Param, units int) fields {
	size, directions := ops.Gates*units*units, 1
	forward, backward := c.floats(size), c.forBackward(size)
	if c.capacity.Training {
		directions = 2
	}
	grid := shape{[3]int{units / 4, directions, 1}, slotGroup * units}
	c.launch("pack_recurrent", grid, c.weights(weights), weights.Rows, out(forward), out(backward))
	return fields{in(forward), in(backward)}
}
