//go:build gpu

package gpu

import (
	"cmp"
	"sync"
	"weak"
)

// sliceID tells a slice of the host's from all others, without keeping it alive.
type sliceID struct {
	first weak.Pointer[byte]
	bytes int
}

func idOf(data []byte) sliceID { return sliceID{weak.Make(&data[0]), len(data)} }

// resident is a copy of one of the inputs' slices, where kernels can read it.
type resident struct {
	piece
	arena *arena
	users int
	// lasting is true of a complete copy on the card, which later sessions may use.
	lasting bool
}

// residents holds one copy of each slice for all the sessions of a card. A copy stays when its last session closes,
// for the next epoch or the next network, until the host drops the slice or the card needs the room.
type residents struct {
	card, host *arena

	mutex sync.Mutex
	byID  map[sliceID]*resident
}

// acquire adds the wanted slices to a session's own. They go to the card if they take at most half of what is free
// there, and otherwise to pinned memory, from which kernels read just the rows of each batch.
func (r *residents) acquire(s *storage, wanted map[sliceID][]byte, own map[sliceID]*resident) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var missing []sliceID
	var sizes []int
	for id := range wanted {
		if found := r.byID[id]; found != nil {
			found.users++
			own[id] = found
		} else {
			missing, sizes = append(missing, id), append(sizes, id.bytes)
		}
	}
	home, err := r.homeFor(footprint(sizes))
	if err != nil {
		return err
	}
	pieces, err := home.take(sizes)
	if err != nil {
		return err
	}
	for i, id := range missing {
		own[id] = &resident{piece: pieces[i], arena: home, users: 1}
	}
	for _, id := range missing {
		copied := own[id]
		if home == r.host {
			copy(copied.host, wanted[id])
			continue
		}
		if err := s.upload(copied.at, wanted[id]); err != nil {
			return err
		}
		copied.lasting, r.byID[id] = true, copied
	}
	return nil
}

// homeFor makes room, so that idle copies never hold more of the card than they leave free.
func (r *residents) homeFor(bytes int) (*arena, error) {
	if err := r.drop(func(id sliceID) bool { return id.first.Value() == nil }); err != nil {
		return nil, err
	}
	free, err := r.card.free()
	if idle := r.idleBytes(); err == nil && idle+2*bytes > free {
		free, err = free+idle, r.drop(everyID)
	}
	if 2*bytes > free {
		return r.host, err
	}
	return r.card, err
}

func everyID(sliceID) bool { return true }

func (r *residents) drop(which func(sliceID) bool) error {
	var pieces []piece
	for id, copied := range r.byID {
		if copied.users == 0 && which(id) {
			pieces = append(pieces, copied.piece)
			delete(r.byID, id)
		}
	}
	return r.card.give(pieces)
}

func (r *residents) idleBytes() (bytes int) {
	for _, copied := range r.byID {
		if copied.users == 0 {
			bytes += roundUp(copied.bytes, bufferAlignment)
		}
	}
	return bytes
}

// release takes back a session's slices, once no queued work reads them.
func (r *residents) release(own map[sliceID]*resident) (err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, copied := range own {
		copied.users--
		if !copied.lasting {
			err = cmp.Or(err, copied.arena.give([]piece{copied.piece}))
		}
	}
	return err
}

// evict gives back the copies that no session uses.
func (r *residents) evict() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.drop(everyID)
}

// free counts those copies as room.
func (r *residents) free() (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	free, err := r.card.free()
	return free + r.idleBytes(), err
}
