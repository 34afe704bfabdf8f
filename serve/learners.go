package serve

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

const (
	// cachedLearners is how many learners' states stay in memory.
	cachedLearners = 20_000
	// snapshotEvery is the number of answers between the latest snapshots of a learner.
	snapshotEvery = 256
)

// cached is a learner's state as of some version of their stored history. The store alone is the
// truth: every read first checks with it, and catches up.
type cached struct {
	sync.Mutex
	learner   *live.Learner
	version   store.Version
	snapshots []snapshot // oldest first
	// next is the answer that this server stored straight after that version, if any. It saves reading it back.
	next store.Changes
}

// snapshot is a state to go back to when the history changes after it.
type snapshot struct {
	saved   []byte
	version store.Version
}

// worthKeeping spaces snapshots further apart the older they are. A learner then has two for each doubling
// of their history, and going back costs under about twice the answers that follow the change.
func worthKeeping(at, of int) bool { return at%snapshotEvery == 0 && of-at < 4*(at&-at) }

// withLearner calls read with the state that all acknowledged answers give, and how many are stored.
func (v *serving) withLearner(id string, read func(l *live.Learner, stored int)) error {
	c, known := v.cache.Get(id)
	if !known {
		c = &cached{learner: v.model.NewLearner()}
		if other, raced, _ := v.cache.PeekOrAdd(id, c); raced {
			c = other
		}
	}
	c.Lock()
	defer c.Unlock()
	if err := v.catchUp(id, c, known); err != nil {
		return err
	}
	read(c.learner, c.version.Answers)
	return nil
}

// withLearnerAt is withLearner with no answer after a time, if that is not zero. The past is not cached.
func (v *serving) withLearnerAt(id string, at time.Time, read func(l *live.Learner, stored int)) error {
	past := false
	err := v.withLearner(id, func(l *live.Learner, stored int) {
		past = !at.IsZero() && l.Last().After(at)
		if !past {
			read(l, stored)
		}
	})
	if !past {
		return err
	}
	history, err := v.store.Since(id, store.Version{})
	var answers []live.Answer
	for _, record := range history.Records {
		if !record.Time.After(at) {
			answers = append(answers, record.Answer)
		}
	}
	v.metrics.replayed.Add(float64(len(answers)))
	l := v.model.NewLearner()
	if err = cmp.Or(err, l.Observe(answers...)); err == nil {
		read(l, len(answers))
	}
	return err
}

func (v *serving) catchUp(id string, c *cached, wasCached bool) error {
	if next := c.next; next.Records != nil {
		c.next = store.Changes{}
		if err := v.advance(c, next); err != nil {
			return err
		}
	}
	changes, err := v.store.Since(id, c.version)
	outcome := v.metrics.cacheHits
	switch {
	case changes.Diverged:
		outcome = v.metrics.cacheRewinds
		changes, err = v.rewind(id, c)
	case !wasCached:
		outcome = v.metrics.cacheMisses
	}
	if err != nil {
		return err
	}
	outcome.Inc()
	return v.advance(c, changes)
}

// rewind takes a learner back to the latest snapshot that still holds, and returns what follows it.
func (v *serving) rewind(id string, c *cached) (changes store.Changes, err error) {
	for ; len(c.snapshots) > 0; c.snapshots = c.snapshots[:len(c.snapshots)-1] {
		last := c.snapshots[len(c.snapshots)-1]
		if changes, err = v.store.Since(id, last.version); err != nil {
			return changes, err
		}
		if !changes.Diverged {
			restored, err := v.model.Restore(last.saved)
			if err == nil {
				c.learner, c.version = restored, last.version
			}
			return changes, err
		}
	}
	c.learner, c.version = v.model.NewLearner(), store.Version{}
	return v.store.Since(id, c.version)
}

func (v *serving) advance(c *cached, changes store.Changes) error {
	v.metrics.replayed.Add(float64(len(changes.Records)))
	total, version := changes.Version.Answers, c.version
	c.snapshots = slices.DeleteFunc(c.snapshots, func(s snapshot) bool {
		return !worthKeeping(s.version.Answers, total)
	})
	var answers []live.Answer
	for _, record := range changes.Records {
		answers = append(answers, record.Answer)
		version = version.After(record)
		if version.Answers%snapshotEvery != 0 && version.Answers < total {
			continue
		}
		if err := c.learner.Observe(answers...); err != nil {
			return err
		}
		answers, c.version = answers[:0], version
		if worthKeeping(version.Answers, total) {
			saved, err := c.learner.Save()
			if err != nil {
				return err
			}
			c.snapshots = append(c.snapshots, snapshot{saved, version})
		}
	}
	c.version = changes.Version
	return nil
}

// notice takes up a new answer if the state just before it is at hand, and scores the model on it.
func (v *serving) notice(id string, receipt store.Receipt) {
	c, known := v.cache.Peek(id)
	if !known || !c.TryLock() {
		return
	}
	defer c.Unlock()
	if next, follows := receipt.Since(c.version); follows {
		c.next = next
		v.metrics.score(c.learner.Predict(next.Records[0].Question)[0], next.Records[0].Correct)
	}
}
