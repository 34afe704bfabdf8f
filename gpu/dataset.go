//go:build gpu

package gpu

import (
	"slices"
	"sync"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// dataset is ops.Inputs, where kernels can read it.
type dataset struct {
	storage
	inputs *ops.Inputs
	users  int

	outcomes, features cu.DevicePtr
	columns            []column
}

type column struct{ keys, start, members cu.DevicePtr }

// datasets lets the open sessions on one Inputs share a copy, so the Inputs must not change under them.
type datasets struct {
	mutex sync.Mutex
	open  []*dataset
}

func (all *datasets) acquire(inputs *ops.Inputs) (*dataset, error) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for _, d := range all.open {
		if d.inputs == inputs {
			d.users++
			return d, nil
		}
	}
	d := &dataset{inputs: inputs, users: 1}
	if err := d.place(); err != nil {
		_ = d.close() // the first error says more
		return nil, err
	}
	all.open = append(all.open, d)
	return d, nil
}

func (all *datasets) release(d *dataset) error {
	if d == nil {
		return nil
	}
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if d.users--; d.users > 0 {
		return nil
	}
	all.open = slices.DeleteFunc(all.open, func(other *dataset) bool { return other == d })
	return d.close()
}

// place copies the inputs to the card if they take at most half of its free memory. Larger ones go
// to pinned host memory, from which kernels stream just the rows of each batch.
func (d *dataset) place() error {
	if err := d.open(); err != nil {
		return err
	}
	free, _, err := cu.MemInfo()
	if err != nil {
		return err
	}
	var total int64
	d.layOut(func(data []byte) cu.DevicePtr {
		total += int64(len(data))
		return 0
	})
	if total <= free/2 {
		d.layOut(d.filled)
		return d.err
	}
	d.layOut(func(data []byte) cu.DevicePtr {
		host, device := d.pin(len(data))
		copy(host, data)
		return device
	})
	return d.err
}

func (d *dataset) layOut(place func([]byte) cu.DevicePtr) {
	d.outcomes, d.features, d.columns = place(d.inputs.Outcomes), place(bytesOf(d.inputs.Features)), nil
	for _, c := range d.inputs.Columns {
		d.columns = append(d.columns, column{place(bytesOf(c.Keys)), place(bytesOf(c.Start)), place(bytesOf(c.Members))})
	}
}
