package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"cldkt-gpu/data"
)

// importBatch is about how many answers share a transaction.
const importBatch = 50_000

// Import adds the answers of a log that the store lacks, and counts them. It passes over a log that
// it has finished before, so that restarting a server with the same flags brings no deleted learner
// back. An import that was cut short can be run again.
func (s *Store) Import(ctx context.Context, log *data.Log) (added int, err error) {
	checksum, finished, learners := []byte(log.Summary.Checksum), false, inKeyOrder(log)
	err = s.db.View(func(tx *bolt.Tx) (err error) {
		finished = tx.Bucket(importsBucket).Get(checksum) != nil
		// Only a log without times can be refused, and it is, before anything is written.
		for i := 0; i < len(learners) && log.Time == nil && !finished && err == nil; i++ {
			_, err = historyOf(tx, log.Learners[learners[i]]).lacks(log, learners[i])
		}
		return err
	})
	for !finished && err == nil {
		err = s.db.Update(func(tx *bolt.Tx) error {
			for goal := added + importBatch; added < goal && len(learners) > 0; learners = learners[1:] {
				count, err := historyOf(tx, log.Learners[learners[0]]).merge(log, learners[0])
				if added += count; err != nil {
					return err
				}
			}
			if finished = len(learners) == 0; finished {
				return tx.Bucket(importsBucket).Put(checksum, []byte{1})
			}
			return ctx.Err()
		})
	}
	return added, err
}

// inKeyOrder matters because bbolt splits a page only at commit: an insert in front of many new keys
// would move them all.
func inKeyOrder(log *data.Log) []int {
	learners, hashes := make([]int, len(log.Learners)), make([][]byte, len(log.Learners))
	for i, id := range log.Learners {
		learners[i], hashes[i] = i, hashOf(id)
	}
	slices.SortFunc(learners, func(a, b int) int { return bytes.Compare(hashes[a], hashes[b]) })
	return learners
}

func (h history) merge(log *data.Log, learner int) (int, error) {
	records, err := h.lacks(log, learner)
	for i := 0; i < len(records) && err == nil; i++ {
		if log.Time == nil {
			records[i].Time = cmp.Or(h.lastTime(), time.UnixMilli(0))
		}
		err = h.put(records[i])
	}
	return len(records), err
}

// lacks returns the learner's answers that are in the log and not in the store.
func (h history) lacks(log *data.Log, learner int) ([]Record, error) {
	var records []Record
	for row := int(log.Start[learner]); row < int(log.Start[learner+1]); row++ {
		if log.Outcome[row] != data.Unanswered {
			records = append(records, Record{Answer: log.Answer(row)})
		}
	}
	stored, err := h.read(h.key(answerKey), "")
	switch shared := min(len(stored), len(records)); {
	case err != nil || shared == 0:
		return records, err
	case log.Time != nil:
		return without(records, stored), nil
	case slices.EqualFunc(records[:shared], stored[:shared], func(a, b Record) bool { return a.content() == b.content() }):
		return records[shared:], nil
	}
	return nil, fmt.Errorf("the answers of learner %q do not start as their stored ones do; with no times to place them by, a log must hold whole histories", log.Learners[learner])
}

// without drops one record for each stored one of the same time and content.
func without(records, stored []Record) []Record {
	type identity struct {
		time    int64
		content string
	}
	left := map[identity]int{}
	for _, r := range stored {
		left[identity{r.Time.UnixMilli(), r.content()}]++
	}
	return slices.DeleteFunc(records, func(r Record) bool {
		id := identity{r.Time.UnixMilli(), r.content()}
		left[id]--
		return left[id] >= 0
	})
}
