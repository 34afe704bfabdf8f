//go:build gpu

package gpu

import (
	"cmp"
	"os"
	"slices"
	"sync"

	"gorgonia.org/cu"
)

// bufferAlignment is that of the driver's own allocations.
const bufferAlignment = 256

// region is a run of memory that kernels can reach. host is the same bytes, if it is main memory.
type region struct {
	at    cu.DevicePtr
	bytes int
	host  []byte
}

// source is where an arena gets its slabs.
type source struct {
	allocate func(bytes int) (region, error)
	release  func(region) error
	room     func() (bytes int, err error)
	// A new slab doubles the arena, within these bounds, unless it must be larger.
	least, most int
}

type gap struct{ from, to int }

type slab struct {
	region
	gaps []gap // in order, and none touches another
}

// piece is one buffer's share of a slab.
type piece struct {
	region
	slab *slab
}

// arena shares out a few slabs among all the sessions of a card, since the driver's calls to
// allocate and free are slow, and may wait for every session's work. A session's buffers need not
// lie together, so the gaps that others leave get used.
type arena struct {
	source
	// separate gives each buffer a slab of its own, so that a sanitizer sees any overrun.
	separate bool

	mutex sync.Mutex
	slabs []*slab
}

func newArena(from source) *arena {
	return &arena{source: from, separate: os.Getenv("CLDKT_GPU_SEPARATE_BUFFERS") == "1"}
}

func footprint(sizes []int) (bytes int) {
	for _, size := range sizes {
		bytes += roundUp(size, bufferAlignment)
	}
	return bytes
}

// free is the source's room and the arena's gaps.
func (a *arena) free() (int, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	bytes, err := a.room()
	for _, s := range a.slabs {
		for _, g := range s.gaps {
			bytes += g.to - g.from
		}
	}
	return bytes, err
}

// take returns a piece for each size, or none at all.
func (a *arena) take(sizes []int) ([]piece, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	pieces := make([]piece, len(sizes))
	if len(a.place(sizes, pieces)) == 0 {
		return pieces, nil
	}
	// Idle slabs make way for a larger one.
	held := 0
	for _, s := range a.slabs {
		held += s.bytes
	}
	restore(pieces)
	if err := a.releaseIdle(); err != nil {
		return nil, err
	}
	if err := a.grow(sizes, a.place(sizes, pieces), held); err != nil {
		restore(pieces)
		return nil, err
	}
	a.place(sizes, pieces)
	return pieces, nil
}

// place cuts the pieces that are still missing from the first gaps that hold them, and returns the
// sizes that none holds.
func (a *arena) place(sizes []int, pieces []piece) (left []int) {
	for i, size := range sizes {
		for _, s := range a.slabs {
			if pieces[i].slab == nil {
				pieces[i] = s.cut(size)
			}
		}
		if pieces[i].slab == nil {
			left = append(left, size)
		}
	}
	return left
}

// grow adds slabs for what is left of some sizes.
func (a *arena) grow(sizes, left []int, held int) error {
	room, err := a.room()
	if err != nil {
		return err
	}
	short := footprint(left)
	if short > room {
		return tooLarge{footprint(sizes), footprint(sizes) - short + room}
	}
	slabs := left
	if !a.separate {
		// Other programs may share the card, so spare room is at most a quarter of what there is.
		spare := min(max(held, a.least), a.most, room/4)
		slabs = []int{max(short, spare/bufferAlignment*bufferAlignment)}
	}
	for _, bytes := range slabs {
		r, err := a.allocate(bytes)
		if err != nil {
			return err
		}
		a.slabs = append(a.slabs, &slab{r, []gap{{0, roundUp(bytes, bufferAlignment)}}})
	}
	return nil
}

// give takes back pieces that no queued work uses.
func (a *arena) give(pieces []piece) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	restore(pieces)
	if a.separate {
		return a.releaseIdle()
	}
	return nil
}

func (a *arena) releaseIdle() (err error) {
	a.slabs = slices.DeleteFunc(a.slabs, func(s *slab) bool {
		idle := len(s.gaps) == 1 && s.gaps[0].to-s.gaps[0].from >= s.bytes
		if idle {
			err = cmp.Or(err, a.release(s.region))
		}
		return idle
	})
	return err
}

// cut returns an empty piece if no gap is large enough.
func (s *slab) cut(bytes int) piece {
	i := slices.IndexFunc(s.gaps, func(g gap) bool { return g.to-g.from >= bytes })
	if i < 0 {
		return piece{}
	}
	from := s.gaps[i].from
	s.gaps[i].from += roundUp(bytes, bufferAlignment)
	if s.gaps[i].from == s.gaps[i].to {
		s.gaps = slices.Delete(s.gaps, i, i+1)
	}
	p := piece{region{at: s.at + cu.DevicePtr(from), bytes: bytes}, s}
	if s.host != nil {
		p.host = s.host[from:][:bytes]
	}
	return p
}

// restore turns pieces back into gaps, and empties them.
func restore(pieces []piece) {
	for _, p := range pieces {
		if s := p.slab; s != nil {
			from := int(p.at - s.at)
			s.join(gap{from, from + roundUp(p.bytes, bufferAlignment)})
		}
	}
	clear(pieces)
}

func (s *slab) join(g gap) {
	first, _ := slices.BinarySearchFunc(s.gaps, g.from, func(other gap, from int) int { return other.to - from })
	last := first
	for ; last < len(s.gaps) && s.gaps[last].from <= g.to; last++ {
		g = gap{min(g.from, s.gaps[last].from), max(g.to, s.gaps[last].to)}
	}
	s.gaps = slices.Replace(s.gaps, first, last, g)
}
