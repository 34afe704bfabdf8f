package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

// history is one learner's keys within a transaction.
type history struct {
	bucket *bolt.Bucket
	prefix []byte
}

// historyOf takes an id without the spaces around it, unless answers are already stored with them.
func historyOf(tx *bolt.Tx, learner string) history {
	h := history{tx.Bucket(learnersBucket), hashOf(learner)}
	if trimmed := strings.TrimSpace(learner); trimmed != learner && h.version().Answers == 0 {
		h.prefix = hashOf(trimmed)
	}
	return h
}

func (h history) key(kind byte, rest ...byte) []byte {
	return slices.Concat(h.prefix, []byte{kind}, rest)
}

// Version marks how far a history has been read. The zero value is its start.
type Version struct {
	Answers int
	// edition changes whenever the history changes other than at its end.
	edition uint64
	last    string // the latest answer's key
}

func (h history) version() Version {
	head := h.bucket.Get(h.key(headKey))
	if len(head) < 16 {
		return Version{}
	}
	return Version{int(binary.BigEndian.Uint64(head)), binary.BigEndian.Uint64(head[8:]), string(head[16:])}
}

// read returns the answers whose keys start with prefix and come after the given one.
func (h history) read(prefix []byte, after string) (records []Record, err error) {
	cursor := h.bucket.Cursor()
	for key, value := cursor.Seek([]byte(max(string(prefix), after+"\x00"))); bytes.HasPrefix(key, prefix); key, value = cursor.Next() {
		record, err := decode(key, value)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

func (h history) put(r Record) error {
	number, err := h.bucket.NextSequence()
	if err != nil {
		return err
	}
	key, v := binary.BigEndian.AppendUint64(appendTime(h.key(answerKey), r.Time), number), h.version()
	if v.Answers == 0 || string(key) < v.last {
		v.edition = number
	}
	head := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.Answers+1)), v.edition)
	err = errors.Join(h.bucket.Put(key, r.encode()), h.bucket.Put(h.key(headKey), append(head, max(v.last, string(key))...)))
	if err != nil || r.ID == "" {
		return err
	}
	return h.bucket.Put(h.key(idKey, hashOf(r.ID)...), key)
}

// Receipt says what became of an answer.
type Receipt struct {
	// Answers counts the learner's answers afterwards.
	Answers int
	// Duplicate says that it was stored before, and Conflict that its id belongs to another answer.
	Duplicate, Conflict bool
}

// Add stores an answer unless it is a retry: one with a stored id, or with no id and the time and
// content of a stored answer. An answer with no time takes the one that now gives from the time
// of the learner's latest answer. When Add returns, the answer is on disk.
func (s *Store) Add(learner string, r Record, now func(last time.Time) time.Time) (receipt Receipt, err error) {
	err = s.commit(func(tx *bolt.Tx) (err error) {
		h := historyOf(tx, learner)
		if receipt, err = h.compare(r); err == nil && !receipt.Duplicate && !receipt.Conflict {
			if r.Time.IsZero() {
				r.Time = now(h.lastTime())
			}
			err = h.put(r)
		}
		receipt.Answers = h.version().Answers
		return err
	})
	return receipt, err
}

// lastTime is zero for an empty history.
func (h history) lastTime() (t time.Time) {
	if last := h.version().last; last != "" {
		t = timeOf([]byte(last))
	}
	return t
}

func (h history) compare(r Record) (Receipt, error) {
	if r.ID == "" {
		others, err := h.read(appendTime(h.key(answerKey), r.Time), "")
		return Receipt{Duplicate: slices.ContainsFunc(others, func(other Record) bool { return other.content() == r.content() })}, err
	}
	key := h.bucket.Get(h.key(idKey, hashOf(r.ID)...))
	if key == nil {
		return Receipt{}, nil
	}
	stored, err := decode(key, h.bucket.Get(key))
	same := stored.content() == r.content() && (r.Time.IsZero() || r.Time.Equal(stored.Time))
	return Receipt{Duplicate: same, Conflict: !same}, err
}

// Changes is what a reader of a history lacks.
type Changes struct {
	// Restart says that what was read before no longer holds, and Records is the whole history.
	Restart bool
	Records []Record
	Version Version
}

// Since returns what has changed in a learner's history. An unknown learner has an empty one.
func (s *Store) Since(learner string, known Version) (changes Changes, err error) {
	err = s.db.View(func(tx *bolt.Tx) (err error) {
		h := historyOf(tx, learner)
		if changes.Version = h.version(); changes.Version == known {
			return nil
		}
		if changes.Restart = changes.Version.edition != known.edition; changes.Restart {
			known = Version{}
		}
		changes.Records, err = h.read(h.key(answerKey), known.last)
		return err
	})
	return changes, err
}

// Delete removes all that is stored of a learner.
func (s *Store) Delete(learner string) error {
	return s.commit(func(tx *bolt.Tx) error {
		h := historyOf(tx, learner)
		var keys [][]byte
		cursor := h.bucket.Cursor()
		for key, _ := cursor.Seek(h.prefix); bytes.HasPrefix(key, h.prefix); key, _ = cursor.Next() {
			keys = append(keys, bytes.Clone(key))
		}
		for _, key := range keys {
			if err := h.bucket.Delete(key); err != nil {
				return err
			}
		}
		return nil
	})
}
