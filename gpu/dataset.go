//go:build gpu

package gpu

import (
	"fmt"
	"slices"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// dataset is ops.Inputs, where kernels can read it.
type dataset struct {
	outcomes, features cu.DevicePtr
	columns            []column
}

type column struct{ keys, start, members cu.DevicePtr }

// column is empty if the inputs lack it, as they may while a session is only measured.
func (d dataset) column(index int) column {
	if index >= len(d.columns) {
		return column{}
	}
	return d.columns[index]
}

func sizeOf(inputs *ops.Inputs) (bytes int) {
	layOut(inputs, func(data []byte) cu.DevicePtr {
		bytes += len(data)
		return 0
	})
	return bytes
}

// placeDataset copies the inputs to the card, or else to pinned host memory, from which kernels
// stream just the rows of each batch.
func placeDataset(s *storage, inputs *ops.Inputs, toCard bool) dataset {
	if toCard {
		return layOut(inputs, s.filled)
	}
	return layOut(inputs, func(data []byte) cu.DevicePtr {
		r := s.host.next(len(data))
		copy(r.host, data)
		return r.at
	})
}

func layOut(inputs *ops.Inputs, place func([]byte) cu.DevicePtr) dataset {
	d := dataset{outcomes: place(inputs.Outcomes), features: place(bytesOf(inputs.Features))}
	for _, c := range inputs.Columns {
		d.columns = append(d.columns, column{place(bytesOf(c.Keys)), place(bytesOf(c.Start)), place(bytesOf(c.Members))})
	}
	return d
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
	if features > inputs.FeatureWidth {
		return fmt.Errorf("the model reads %d features, and the data has %d", features, inputs.FeatureWidth)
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
