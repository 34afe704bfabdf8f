package device

import (
	"errors"
	"runtime"
	"slices"

	"github.com/dustin/go-humanize"

	"cldkt-gpu/internal/option"
	"cldkt-gpu/ops"
)

// One batch cannot fill a GPU, so this many networks share each.
const lanesPerGPU = 16

// Demand is what one network in training needs.
type Demand struct {
	Graph    *ops.Graph
	Sessions []ops.Capacity
	// Host is the bytes of main memory that it needs wherever it runs.
	Host int64
}

// measured is a back end that can tell what a session would take.
type measured interface {
	Needs(*ops.Graph, *ops.Inputs, ops.Capacity) int64
}

// ErrTooLarge refuses a demand that does not fit even alone.
var ErrTooLarge = errors.New("it does not fit in memory")

// Lanes returns a back end for each network that should train at once: enough to keep every core or card
// busy, as far as the memory that is free now allows. Cards take turns in the list.
func (c Choice) Lanes(d Demand) ([]ops.Backend, error) {
	host, err := freeMemory()
	if err != nil {
		return nil, err
	}
	counts, most := make([]int64, len(c.Backends)), fits(host, d.Host)
	refusal := tooLarge("main memory", d.Host, host)
	for i, backend := range c.Backends {
		needed := d.on(backend)
		// Each network can use every core; a few at once fill the gaps in each other's steps.
		wanted, free, where := int64(max(3, runtime.GOMAXPROCS(0))), host, "main memory"
		if card, ok := backend.(interface{ Free() (int64, error) }); !ok {
			needed += d.Host
		} else if free, err = card.Free(); err != nil {
			return nil, err
		} else {
			wanted, where = lanesPerGPU, backend.Name()
		}
		counts[i] = min(wanted, fits(free, needed))
		if counts[i] == 0 {
			refusal = tooLarge(where, needed, free)
		}
	}
	var lanes []ops.Backend
	for turn := range slices.Max(counts) {
		for i, backend := range c.Backends {
			if turn < counts[i] && int64(len(lanes)) < most {
				lanes = append(lanes, backend)
			}
		}
	}
	if lanes == nil {
		return nil, refusal
	}
	return lanes, nil
}

func (d Demand) on(backend ops.Backend) (bytes int64) {
	if b, ok := backend.(measured); ok {
		for _, capacity := range d.Sessions {
			bytes += b.Needs(d.Graph, nil, capacity)
		}
	}
	return bytes
}

// fits counts how often a need fits in what is free. Beyond the first, each leaves as much again spare, for
// the data and for garbage that is not yet collected.
func fits(free, needed int64) int64 {
	if needed > free {
		return 0
	}
	return max(1, free/max(2*needed, 1))
}

func tooLarge(where string, needed, free int64) error {
	return option.Errorf("%w: it needs %s of %s, and %s are free; lower {dim}, {slots}, {window} or {batch}",
		ErrTooLarge, humanize.Bytes(uint64(needed)), where, humanize.Bytes(uint64(max(free, 0))))
}
