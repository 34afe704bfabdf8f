//go:build gpu

package gpu

import (
	"slices"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// partialSums is count arrays, stride floats apart, that add up to a dense parameter's gradient.
type partialSums struct {
	first         cu.DevicePtr
	count, stride int
}

// partialSums allocates count rows of stride floats, each holding params end to end. A backward
// kernel must write all of it, and the update adds the rows up in a fixed order.
func (c *compiler) partialSums(count int, params ...*ops.Param) (_ out, stride int) {
	for _, p := range params {
		stride += p.Len()
	}
	sums := c.partials[params[0]]
	if sums.first == 0 {
		sums.first = c.floats(c.readers(params[0]) * count * stride)
	}
	at := sums.first
	for _, p := range params {
		c.partials[p] = partialSums{at, sums.count + count, stride}
		at = floatAt(at, p.Len())
	}
	return out(floatAt(sums.first, sums.count*stride)), stride
}

// readers counts the nodes that read a parameter. They are alike, and each takes the next rows of
// its partial sums.
func (c *compiler) readers(p *ops.Param) (count int) {
	for _, node := range c.graph.Nodes {
		if slices.Contains(node.Op.Params(), p) {
			count++
		}
	}
	return count
}

type tableGradient struct {
	buffers fields // a TableGradient of kernels/table.cuh
	terms   int    // the most that a step adds to one sum
}

func (c *compiler) tableGradient(p *ops.Param) *tableGradient {
	const sumBytes, tallyBytes = 8, 12
	if c.tables[p] == nil {
		c.tables[p] = &tableGradient{}
		if c.capacity.Training {
			c.tables[p].buffers = fields{
				out(c.zeroed(p.Len() * sumBytes)), out(c.zeroed(p.Rows * floatBytes)), out(c.floats(p.Rows)),
				out(c.zeroed(tallyBytes)),
			}
		}
	}
	return c.tables[p]
}

// chunk mirrors Chunk of kernels/update.cu.
type chunk struct {
	partials                      cu.DevicePtr
	count, stride, offset, length int32
	rateScale, decayScale         float32
}

// update launches the optimiser: for the tables, and then for everything else.
func (c *compiler) update() {
	var chunks []chunk
	for _, p := range c.graph.Params {
		if table := c.tables[p]; table != nil {
			c.purpose = p.Name
			threads := min(p.Len(), 4*c.backend.processors*blockThreads)
			c.job("update_tables", threadPer(threads), table.buffers, p.Cols, c.flat(p.Offset),
				fields{p.RateScale, p.DecayScale}).late = true
		}
		for from, sums := 0, c.partials[p]; !p.Table && from < p.Len(); from += warp {
			chunks = append(chunks, chunk{
				floatAt(sums.first, from), int32(sums.count), int32(sums.stride),
				int32(p.Offset + from), int32(min(warp, p.Len()-from)), p.RateScale, p.DecayScale,
			})
		}
	}
	if len(chunks) > 0 {
		c.purpose = "dense parameters"
		c.launch("update_dense", blocks(len(chunks), blockThreads), in(c.filled(bytesOf(chunks))), c.flat(0)).
			joins = true
	}
}

// flat is a Flat of kernels/update.cu.
func (c *compiler) flat(offset int) (buffers fields) {
	for _, buffer := range []ops.Buffer{ops.Weights, ops.Gradients, ops.FirstMoments, ops.SecondMoments} {
		buffers = append(buffers, out(floatAt(c.buffers[buffer].at, offset)))
	}
	return buffers
}
