// Package store keeps learners' answers in one bbolt file, in order of time. It holds nothing that
// depends on a model.
package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"cldkt-gpu/internal/atomicfile"
)

const version = "1"

var (
	metaBucket, learnersBucket, importsBucket = []byte("cldkt-gpu"), []byte("learners"), []byte("imports")
	versionKey                                = []byte("version")
)

// Store may be used by any number of goroutines.
type Store struct {
	db      *bolt.DB
	writes  chan write
	stopped chan struct{}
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
	s := &Store{db, make(chan write), make(chan struct{})}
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
	close(s.stopped)
	return s.db.Close()
}

type write struct {
	apply func(*bolt.Tx) error
	done  chan error
}

// commit returns once the change is on disk. An error from apply undoes its whole group.
func (s *Store) commit(apply func(*bolt.Tx) error) error {
	w := write{apply, make(chan error, 1)}
	select {
	case s.writes <- w:
		return <-w.done
	case <-s.stopped:
		return bolterrors.ErrDatabaseNotOpen
	}
}

// commitInGroups gives one transaction, and so one wait for the disk, to all the writes that arrived
// during the last. Unlike bbolt's Batch it has no timer, so a lone write never waits for company.
func (s *Store) commitInGroups() {
	for {
		var group []write
		select {
		case w := <-s.writes:
			group = s.gather(w)
		case <-s.stopped:
			return
		}
		err := s.db.Update(func(tx *bolt.Tx) error {
			for _, w := range group {
				if err := w.apply(tx); err != nil {
					return err
				}
			}
			return nil
		})
		for _, w := range group {
			w.done <- err
		}
	}
}

func (s *Store) gather(group ...write) []write {
	const largest = 1024
	for len(group) < largest {
		select {
		case w := <-s.writes:
			group = append(group, w)
		default:
			return group
		}
	}
	return group
}
