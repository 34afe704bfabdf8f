// Package store keeps learners' answers in one bbolt file, in order of time. It holds nothing that
// depends on a model.
package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"cldkt-gpu/internal/atomicfile"
)

const version = "1"

// maxGroup is the most writes that share a transaction.
const maxGroup = 1024

var (
	metaBucket, learnersBucket, importsBucket = []byte("cldkt-gpu"), []byte("learners"), []byte("imports")
	versionKey                                = []byte("version")
)

// Store may be used by any number of goroutines.
type Store struct {
	db      *bolt.DB
	writes  chan write
	closing sync.RWMutex
	closed  bool
}

// Open opens a store, or makes one that only its owner can read.
func Open(path string) (*Store, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, FreelistType: bolt.FreelistMapType})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errors.New("another server is using it")
	}
	if err == nil {
		if err = errors.Join(db.Update(prepare), atomicfile.SyncFolder(filepath.Dir(path))); err != nil {
			db.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", path, err)
	}
	s := &Store{db: db, writes: make(chan write, maxGroup)}
	go s.commitInGroups()
	return s, nil
}

func prepare(tx *bolt.Tx) error {
	if meta := tx.Bucket(metaBucket); meta != nil {
		if found := string(meta.Get(versionKey)); found != version {
			return fmt.Errorf("it has format %s, and this program reads format %s", found, version)
		}
		return nil
	}
	if name, _ := tx.Cursor().First(); name != nil {
		return errors.New("it is another program's database")
	}
	for _, name := range [][]byte{metaBucket, learnersBucket, importsBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(versionKey, []byte(version))
}

// Close waits for the writes under way. Later calls fail.
func (s *Store) Close() error {
	s.closing.Lock()
	defer s.closing.Unlock()
	close(s.writes)
	s.closed = true
	return s.db.Close()
}

type write struct {
	apply func(*bolt.Tx) error
	done  chan error
}

// commit returns once the change is on disk. An error from apply undoes its whole group.
func (s *Store) commit(apply func(*bolt.Tx) error) error {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if s.closed {
		return bolterrors.ErrDatabaseNotOpen
	}
	w := write{apply, make(chan error, 1)}
	s.writes <- w
	return <-w.done
}

// commitInGroups gives one transaction, and so one wait for the disk, to all the writes that arrived
// during the last. Unlike bbolt's Batch, it makes a lone writer wait for nobody.
func (s *Store) commitInGroups() {
	var writers int
	var took time.Duration
	for {
		// Clients that were just answered often write again at once. Without a short wait for them,
		// they would split into two groups that take turns at the disk.
		group := s.gather(min(writers, maxGroup), took/4)
		if group == nil {
			return
		}
		started := time.Now()
		err := s.db.Update(func(tx *bolt.Tx) error {
			for _, w := range group {
				if err := w.apply(tx); err != nil {
					return err
				}
			}
			return nil
		})
		writers, took = len(group)+len(s.writes), time.Since(started)
		for _, w := range group {
			w.done <- err
		}
	}
}

// gather waits for one write, and then briefly for the number expected. It returns nil after Close.
func (s *Store) gather(expected int, patience time.Duration) []write {
	first, open := <-s.writes
	if !open {
		return nil
	}
	group, timeout := []write{first}, time.After(patience)
	for len(group) < maxGroup && (len(group) < expected || len(s.writes) > 0) {
		select {
		case w, open := <-s.writes:
			if !open {
				return group
			}
			group = append(group, w)
		case <-timeout:
			expected = 0
		}
	}
	return group
}
