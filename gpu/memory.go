//go:build gpu

package gpu

import (
	"strconv"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// slotGroup is how many slots one block walks: kGroup of kernels/recurrent.cuh.
const slotGroup = 4

// scanVariant picks the kernels of kernels/memory.cu, and the threads of their blocks.
func scanVariant(dim int, lstm bool) (name string, threads int) {
	name, units := "any", roundUp(dim, 16)
	switch {
	case !lstm:
		name = "plain"
	case dim == 32 || dim == 64:
		name = strconv.Itoa(dim)
	case dim < 64:
		name, units = "under64", 64
	}
	return name, slotGroup * units
}

func (c *compiler) memoryScan(node *ops.Node, op ops.MemoryScan) backward {
	attention, erase, add := node.In[0], node.In[1], node.In[2]
	slots, dim := attention.Width, node.Width
	groups, elements := ceilDiv(slots, slotGroup), c.rows*slots*dim
	variant, threads := scanVariant(dim, op.Recurrent != nil)
	grid := blocks(c.capacity.Windows*groups, threads)

	var gateInputs *ops.Node
	var gateValues in
	var cells, gates cu.DevicePtr
	vectorsWidth := 2 * dim
	if op.Recurrent != nil {
		gateInputs, gateValues = node.In[3], c.value(node.In[3])
		cells, gates = c.forBackward(elements), c.forBackward(ops.Gates*elements)
		vectorsWidth += gateInputs.Width
	}
	memory := fields{
		c.value(attention), c.value(erase), c.value(add), gateValues, c.weights(op.Initial), c.weights(op.Recurrent),
		out(c.forBackward(elements)), out(cells), out(gates), slots, dim, node.State,
	}
	reads := c.floats(c.rows * groups * dim)
	c.launch("memory_forward_"+variant, grid, memory, out(reads))
	c.task("SumReads", in(reads), groups, c.result(node), dim)

	return func() {
		warps := threads / warp
		dInitial, _ := c.partialSums(c.capacity.Windows, op.Initial)
		shares := fields{out(c.floats(c.rows * slots * warps)), out(c.floats(c.rows * groups * vectorsWidth)), dInitial}
		c.launch("memory_backward_"+variant, grid, memory, c.gradient(node), shares)
		c.task("SumShares", shares, slots, dim, vectorsWidth, warps,
			c.sink(attention), c.sink(erase), c.sink(add), c.sink(gateInputs))
		if op.Recurrent != nil {
			c.weightGradient(op.Recurrent, nil, []matrix{{in(cells), dim}}, in(gates), slots)
		}
	}
}
