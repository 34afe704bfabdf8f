package serve

import (
	"sync"

	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

// cachedLearners is how many learners' states stay in memory.
const cachedLearners = 20_000

// cached is a learner's state as of some version of their stored history. The store alone is the
// truth: writes never touch the cache, and every read first catches up.
type cached struct {
	sync.Mutex
	learner *live.Learner
	version store.Version
}

// withLearner calls read with the state that all acknowledged answers give, and how many are stored.
func (s *Server) withLearner(id string, read func(l *live.Learner, stored int) any) (any, error) {
	c, known := s.cache.Get(id)
	if !known {
		c = &cached{learner: s.model.NewLearner()}
		if other, raced, _ := s.cache.PeekOrAdd(id, c); raced {
			c = other
		}
	}
	c.Lock()
	defer c.Unlock()
	changes, err := s.store.Since(id, c.version)
	if err != nil {
		return nil, err
	}
	if changes.Restart {
		c.learner, c.version = s.model.NewLearner(), store.Version{}
	}
	answers := make([]live.Answer, len(changes.Records))
	for i, record := range changes.Records {
		answers[i] = record.Answer
	}
	if err := c.learner.Observe(answers...); err != nil {
		return nil, err
	}
	c.version = changes.Version
	return read(c.learner, c.version.Answers), nil
}
