package cpu

import "cldkt-gpu/ops"

// Needs is about the bytes that Open takes. It counts what grows with more than one size at once.
func (b *Backend) Needs(graph *ops.Graph, _ *ops.Inputs, c ops.Capacity) int64 {
	p := newPlan(graph, c)
	var perRow, perBatchRow, dense int
	for _, node := range graph.Nodes {
		perRow += node.Width
		switch op := node.Op.(type) {
		case ops.Gather:
			perBatchRow += node.Width
		case ops.ResBlock:
			perRow += (ops.BlockConvs + 2) * node.Width
		case ops.LSTM:
			perRow += (ops.Gates + 3) * node.Width
		case ops.MemoryScan:
			if frames := op.Initial.Len(); c.Training && op.Recurrent != nil {
				perRow += (ops.Gates + 4) * frames
			} else if c.Training {
				perRow += frames
			}
		}
		if c.Training {
			perRow += node.Width
		}
	}
	floats := int64(graph.Size) + int64(c.Slots)*int64(graph.StateWidth) +
		int64(min(b.threads, c.Windows))*int64(p.passRows+p.passWindows)*int64(perRow)
	for _, param := range graph.Params {
		if !param.Table {
			dense += param.Len()
		}
	}
	if c.Training {
		denseCopies := min(maxShards, c.Windows) + min(b.threads, c.Windows) + 1 // shards, workers and transposes
		floats += int64(ops.Average)*int64(graph.Size) + int64(denseCopies)*int64(dense)
		floats += int64(c.Windows*c.WindowLen) * int64(perBatchRow)
	}
	return 4 * floats
}
