//go:build gpu

package gpu

import (
	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// dataset is ops.Inputs, where kernels can read it.
type dataset struct {
	outcomes, features cu.DevicePtr
	columns            []column
}

type column struct{ keys, start, members cu.DevicePtr }

// placeDataset copies the inputs to the card if they take at most half of its free memory. Larger
// ones go to pinned host memory, from which kernels stream just the rows of each batch.
func placeDataset(s *storage, inputs *ops.Inputs, free int64) dataset {
	total := 0
	layOut(inputs, func(data []byte) cu.DevicePtr {
		total += len(data)
		return 0
	})
	if int64(total) <= free/2 {
		return layOut(inputs, s.filled)
	}
	return layOut(inputs, func(data []byte) cu.DevicePtr {
		host, device := s.pin(len(data))
		copy(host, data)
		return device
	})
}

func layOut(inputs *ops.Inputs, place func([]byte) cu.DevicePtr) dataset {
	d := dataset{outcomes: place(inputs.Outcomes), features: place(bytesOf(inputs.Features))}
	for _, c := range inputs.Columns {
		d.columns = append(d.columns, column{place(bytesOf(c.Keys)), place(bytesOf(c.Start)), place(bytesOf(c.Members))})
	}
	return d
}
