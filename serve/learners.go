package serve

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

// snapshotEvery is the number of answers between the latest snapshots of a learner.
const snapshotEvery = 256

// cached is a learner's state as of some version of their stored history. The store alone is the
// truth: every read first checks with it, and catches up.
type cached struct {
	sync.Mutex
	learner   *live.Learner
	version   store.Version
	snapshots []snapshot // oldest first
	// next is the answer that this server stored straight after that version, if any. It saves reading it back.
	next store.Changes
	// counted is the size that the cache has for it. A change needs both their locks.
	counted int
}

func (c *cached) size() int {
	const bookkeeping = 400
	size := bookkeeping + c.learner.Bytes()
	for _, s := range c.snapshots {
		size += cap(s.saved)
	}
	return size
}

// snapshot is a state to go back to when the history changes after it.
type snapshot struct {
	saved   []byte
	version store.Version
}

// worthKeeping spaces snapshots further apart the older they are. A learner then has two for each doubling
// of their history, and going back costs under about twice the answers that follow the change.
func worthKeeping(at, of int) bool { return at%snapshotEvery == 0 && of-at < 4*(at&-at) }

// occasion is what a request is about.
type occasion struct {
	// at is zero for now.
	at time.Time
	// nextAnswer says that it is a question to be asked, and not how the learner stood then.
	nextAnswer bool
}

func (o occasion) leavesOut(t time.Time) bool {
	return !o.nextAnswer && !o.at.IsZero() && t.After(o.at)
}

// withLearner calls read with the state that the acknowledged answers give, and how many they are.
func (v *serving) withLearner(id string, o occasion, read func(l *live.Learner, stored int)) error {
	served, err := v.withCached(id, o, read)
	if served || err != nil {
		return err
	}
	history, err := v.store.Since(id, store.Version{})
	if err != nil {
		return err
	}
	records := slices.DeleteFunc(history.Records, func(r store.Record) bool { return o.leavesOut(r.Time) })
	v.metrics.replayed.Add(float64(len(records)))
	date, err := v.dateFor(records, o)
	if err != nil {
		return err
	}
	l := v.model.NewLearner()
	if err := v.observeStored(l, records, date); err != nil {
		return err
	}
	read(l, len(records))
	return nil
}

// withCached serves neither the past, nor a history with no date yet.
func (v *serving) withCached(id string, o occasion, read func(l *live.Learner, stored int)) (served bool, _ error) {
	c, known := v.cache.take(id)
	c.Lock()
	defer c.Unlock()
	defer v.cache.weigh(id, c)
	if c.learner == nil {
		c.learner = v.model.NewLearner()
	}
	if err := v.catchUp(id, c, known); err != nil {
		return false, err
	}
	if o.leavesOut(c.learner.Last()) || v.lacksDate(c.learner) {
		return false, nil
	}
	read(c.learner, c.version.Answers)
	return true, nil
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
	case changes.Diverged, len(changes.Records) > 0 && v.lacksDate(c.learner):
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
	taken, firstDate := 0, firstDateOf(changes.Records)
	for i, record := range changes.Records {
		version = version.After(record)
		if version.Answers%snapshotEvery != 0 && version.Answers < total {
			continue
		}
		if err := v.observeStored(c.learner, changes.Records[taken:i+1], firstDate); err != nil {
			return err
		}
		taken, c.version = i+1, version
		if worthKeeping(version.Answers, total) && !v.isUndated(record) {
			saved, err := c.learner.Save()
			if err != nil {
				return err
			}
			c.snapshots = append(c.snapshots, snapshot{bytes.Clone(saved), version})
		}
	}
	c.version = changes.Version
	return nil
}

// notice takes up a new answer if the state just before it is at hand, and scores the model on it.
func (v *serving) notice(id string, receipt store.Receipt) {
	c, known := v.cache.peek(id)
	if !known || !c.TryLock() {
		return
	}
	defer c.Unlock()
	if next, follows := receipt.Since(c.version); follows && c.learner != nil && !v.lacksDate(c.learner) {
		c.next = next
		v.metrics.score(c.learner.Predict(next.Records[0].Question)[0], next.Records[0].Correct)
	}
}
