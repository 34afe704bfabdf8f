//go:build gpu

package gpu

import (
	"strconv"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// scanVariant picks the kernels of kernels/memory.cu, and the units that their blocks cover.
func scanVariant(dim int, lstm bool) (name string, units int) {
	if !lstm {
		return "plain", roundUp(dim, 16)
	}
	name, units = recurrentVariant(dim)
	if dim == 32 || dim == 64 {
		name = strconv.Itoa(dim)
	}
	return name, units
}

func (c *compiler) memoryScan(node *ops.Node, op ops.MemoryScan) backward {
	attention, erase, add := node.In[0], node.In[1], node.In[2]
	slots, dim := attention.Width, node.Width
	groups, elements := ceilDiv(slots, slotGroup), c.rows*slots*dim
	variant, units := scanVariant(dim, op.Recurrent != nil)
	threads := slotGroup * units
	grid := blocks(c.capacity.Windows*groups, threads)

	var gateInputs *ops.Node
	var gateValues in
	var cells, gates cu.DevicePtr
	vectorsWidth, recurrent := 2*dim, fields{in(0), in(0)}
	if op.Recurrent != nil {
		gateInputs, gateValues = node.In[3], c.value(node.In[3])
		cells, gates = c.forBackward(elements), c.forBackward(ops.Gates*elements)
		recurrent = c.packRecurrent(op.Recurrent, units)
		vectorsWidth += gateInputs.Width
	}
	memory := fields{
		c.value(attention), c.value(erase), c.value(add), gateValues, c.weights(op.Initial), recurrent,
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
