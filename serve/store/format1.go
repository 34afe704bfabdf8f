package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Format 1 is a bbolt file. Every key of a learner starts with the hash of their id. Then comes
//
//	answerKey, time, number of the write     an answer, as Record.encode writes it
//	headKey                                  the number of answers, and more
//	idKey, a hash of the answer's id         that answer's key
const (
	answerKey = iota
	headKey
	idKey
)

// timeBias made times before 1970 sort first.
const timeBias = 1 << 63

var metaBucket, learnersBucket, importsBucket = []byte("cldkt-gpu"), []byte("learners"), []byte("imports")

// migrate builds a store beside one of format 1, and puts it in the old one's place once it is checked.
// Until then the old file is only read, so a migration that is killed starts again.
func (f *sqliteFile) migrate(ctx context.Context, path string) (answers int, err error) {
	old, err := bolt.Open(path, 0, &bolt.Options{Timeout: time.Second, ReadOnly: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return 0, errInUse
	} else if errors.Is(err, bolterrors.ErrInvalid) {
		return 0, errNotSQLite
	} else if err != nil {
		return 0, fmt.Errorf("%w: %w", errNotSQLite, err)
	}
	defer old.Close()
	if err := f.claim(path); err != nil {
		return 0, err
	}
	// Another program may have migrated it before the claim, and stored more since.
	if db, err := f.connect(ctx, path, false); err == nil {
		return 0, db.Close()
	}
	draft := path + draftEnding
	removeSQLite(draft)
	defer removeSQLite(draft)
	s := &Store{engine: &sqliteFile{path: draft}}
	if err := s.connect(ctx, true); err != nil {
		return 0, err
	}
	m := &migration{to: s}
	err = old.View(func(tx *bolt.Tx) error { return m.copy(ctx, tx) })
	if err := cmp.Or(err, s.Close(), old.Close()); err != nil {
		return 0, err
	}
	return m.total, promote(ctx, draft, path)
}

type migration struct {
	to      *Store
	heads   []head
	answers []row
	total   int
}

func (m *migration) copy(ctx context.Context, tx *bolt.Tx) (err error) {
	// bbolt trusts its file, which it maps into memory.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = damaged("its file is overwritten in part; restore a backup")
		}
	}()
	if info, err := os.Stat(tx.DB().Path()); err != nil {
		return err
	} else if info.Size() < tx.Size() {
		return damaged("its file is cut short, to %d of %d bytes; restore a backup", info.Size(), tx.Size())
	}
	if meta := tx.Bucket(metaBucket); meta == nil || string(meta.Get([]byte("version"))) != "1" {
		return errors.New("it is another program's database, or its start is damaged")
	}
	cursor := tx.Bucket(learnersBucket).Cursor()
	for k, value := cursor.First(); k != nil && err == nil; {
		if k, value, err = m.copyLearner(cursor, k, value); err == nil && (k == nil || len(m.answers) >= batchAnswers) {
			err = cmp.Or(ctx.Err(), m.to.transact(nil, func(w *session) error { return write(w, m.heads, m.answers) }))
			m.heads, m.answers = nil, nil
		}
	}
	if err != nil {
		return err
	}
	return tx.Bucket(importsBucket).ForEach(func(checksum, _ []byte) error {
		return m.to.set(earlierImportSetting+string(checksum), []byte{1})
	})
}

// copyLearner goes from a learner's first key to the next learner's. Format 1 has no checksums, but its
// order, counts and index of ids show most damage.
func (m *migration) copyLearner(cursor *bolt.Cursor, k, value []byte) (nextKey, nextValue []byte, err error) {
	h := head{learner: learner{key: key(k)}}
	counted, byID := int64(-1), map[key]string{}
	for k != nil && key(k) == h.key {
		switch kind, rest := k[len(key{})], k[len(key{})+1:]; {
		case kind == answerKey && len(rest) == 16:
			r, err := decode(int64(binary.BigEndian.Uint64(rest)^timeBias), 0, value)
			if err != nil {
				return nil, nil, err
			}
			if r.ID != "" {
				byID[keyOf(r.ID)] = string(k)
			}
			m.answers = append(m.answers, h.append(&r))
		case kind == headKey:
			counted = int64(binary.BigEndian.Uint64(value))
		case kind == idKey && byID[key(rest)] == string(value):
			delete(byID, key(rest))
		default:
			return nil, nil, damaged("a learner's keys are not those of their answers; restore a backup")
		}
		last := k
		k, value = cursor.Next()
		if k != nil && bytes.Compare(last, k) >= 0 {
			return nil, nil, damaged("its keys are out of order; restore a backup")
		}
	}
	if counted != h.answers || len(byID) > 0 {
		return nil, nil, damaged("a learner's answers do not match their count or their ids; restore a backup")
	}
	m.heads = append(m.heads, h)
	m.total += int(h.answers)
	return k, value, nil
}
