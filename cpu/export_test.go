package cpu

import "cldkt-gpu/ops"

// ShardRows is how many rows each of a step's tasks has, in the order in which cores take them.
func ShardRows(batch ops.Batch) []int {
	p := plan{grain: fine}
	p.cut(batch)
	rows := make([]int, p.shards())
	for i, pass := range p.passes {
		rows[i%maxShards] += pass.rows
	}
	return rows
}
