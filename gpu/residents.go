//go:build gpu

package gpu

import (
	"cmp"
	"errors"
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
}

// residents holds one copy of each slice for all the sessions of a card. A copy on the card stays when its last
// session closes, for the next epoch or network, until the host drops the slice or the card needs the room.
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
			missing = append(missing, id)
			sizes = append(sizes, id.bytes)
		}
	}
	home, pieces, err := r.take(sizes)
	if err != nil {
		return err
	}
	for i, id := range missing {
		own[id] = &resident{piece: pieces[i], arena: home, users: 1}
	}
	for _, id := range missing {
		if home == r.host {
			copy(own[id].host, wanted[id])
		} else if err := s.upload(own[id].at, wanted[id]); err != nil {
			return err
		}
		r.byID[id] = own[id]
	}
	return nil
}

// take first makes room, so that idle copies never hold more of the card than they leave free.
func (r *residents) take(sizes []int) (home *arena, pieces []piece, err error) {
	if err := r.drop(func(id sliceID) bool { return id.first.Value() == nil }); err != nil {
		return nil, nil, err
	}
	bytes, idle := footprint(sizes), r.idleBytes()
	free, err := r.card.free()
	if err == nil && idle+2*bytes > free {
		free += idle
		err = r.drop(everyID)
	}
	if err != nil {
		return nil, nil, err
	}
	if 2*bytes <= free {
		// What is free may lie in gaps that are too small.
		if pieces, err := r.card.take(sizes); !errors.As(err, new(tooLarge)) {
			return r.card, pieces, err
		}
	}
	pieces, err = r.host.take(sizes)
	return r.host, pieces, err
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
	for id, copied := range own {
		copied.users--
		complete := r.byID[id] == copied
		if copied.users == 0 && (copied.arena == r.host || !complete) {
			if complete {
				delete(r.byID, id)
			}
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
