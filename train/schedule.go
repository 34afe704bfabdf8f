package train

import (
	"math/rand/v2"
	"slices"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// schedule deals the training learners' windows into batches. Where memory is carried, a learner's
// windows come in order and in different batches, so each starts from the state that the last one left.
type schedule struct {
	batch   int
	walks   [][]ops.Window // each is a run of windows that must keep their order
	windows int
	slots   int
}

func newSchedule(m *model.Model, part *encode.Rows) *schedule {
	s := &schedule{batch: m.Config.Batch}
	for learner := range len(part.Start) - 1 {
		windows := m.Windows(part, learner, int32(s.slots))
		s.windows += len(windows)
		if windows[0].Save {
			s.walks = append(s.walks, windows)
			s.slots++
		} else {
			s.walks = slices.AppendSeq(s.walks, slices.Chunk(windows, 1))
		}
	}
	return s
}

// epoch returns every window once, in a random order.
func (s *schedule) epoch(rng *rand.Rand) (batches []ops.Batch) {
	turns := make([]int, 0, s.windows)
	for walk, windows := range s.walks {
		for range windows {
			turns = append(turns, walk)
		}
	}
	rng.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })

	// A walk whose turn comes again within one batch is owed a place in the next.
	dealt, owed := make([]int, len(s.walks)), make([]int, len(s.walks))
	var seated []int
	for len(turns) > 0 || len(seated) > 0 {
		for ; len(turns) > 0 && len(seated) < s.batch; turns = turns[1:] {
			owed[turns[0]]++
			if owed[turns[0]] == 1 {
				seated = append(seated, turns[0])
			}
		}
		batch := make(ops.Batch, len(seated))
		for i, walk := range seated {
			batch[i] = s.walks[walk][dealt[walk]]
			dealt[walk]++
			owed[walk]--
		}
		batches = append(batches, batch)
		seated = slices.DeleteFunc(seated, func(walk int) bool { return owed[walk] == 0 })
	}
	return batches
}
