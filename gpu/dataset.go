//go:build gpu

package gpu

import (
	"fmt"
	"slices"

	"cldkt-gpu/ops"
)

// input is where kernels find one of the inputs' slices. While a session is measured, it only notes that the slice
// is wanted, so what no operation reads is never uploaded.
func (s *session) input(data []byte) unordered {
	if len(data) == 0 {
		return 0
	}
	id := idOf(data)
	if copied := s.data[id]; copied != nil {
		return unordered(copied.at)
	}
	s.wanted[id] = data
	return 0
}

// column is empty if the inputs lack it, as they may while a session is only measured.
func (s *session) column(index int) ops.Column {
	if index >= len(s.inputs.Columns) {
		return ops.Column{}
	}
	return s.inputs.Columns[index]
}

// feature mirrors Feature of kernels/lookup.cuh.
type feature struct {
	values, places unordered
	stride         int32
}

// featureList uploads where some consecutive features lie.
func (s *session) featureList(from, count int) unordered {
	const featureBytes = 2
	list := make([]feature, count)
	for i := 0; i < count && from+i < len(s.inputs.Features); i++ {
		f := s.inputs.Features[from+i]
		values := s.input(bytesOf(f.Values)) + unordered(f.Offset*featureBytes)
		list[i] = feature{values, s.input(bytesOf(f.Places)), int32(f.Stride)}
	}
	return unordered(s.filled(bytesOf(list)))
}

// checkInputs refuses data that the graph would read past the end of.
func checkInputs(graph *ops.Graph, inputs *ops.Inputs) error {
	features := 0
	for _, node := range graph.Nodes {
		switch op := node.Op.(type) {
		case ops.Features:
			features = max(features, op.From+node.Width)
		case ops.OneHot:
			features = max(features, op.From+node.Width/op.Bins)
		case ops.Gather:
			if err := checkIDs(&inputs.Columns[op.Column], op); err != nil {
				return err
			}
		}
	}
	if features > len(inputs.Features) {
		return fmt.Errorf("the model reads %d features, and the data has %d", features, len(inputs.Features))
	}
	return nil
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
