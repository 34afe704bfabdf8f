// Package store keeps learners' answers, and marks of those deleted, in SQLite or PostgreSQL. It holds
// nothing that a model has computed.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// ErrDamaged starts every error that says the stored bytes are not those written.
var ErrDamaged = errors.New("the store is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

var errClosed = errors.New("the store is closed")

// Store may be used by any number of goroutines.
type Store struct {
	// Migrated counts the answers that opening brought over from format 1.
	Migrated int

	engine engine
	db     *sql.DB
	reader *session
	adds   *grouper[*addition]
	// Where other programs write too, probes asks the database for versions. Elsewhere stamps knows.
	probes *grouper[*probe]
	stamps *stamps

	exactLearners atomic.Bool

	writing sync.Mutex
	writer  *session // nil until needed, and after a failure
	// inDoubt says that a write has failed since Writable last passed.
	inDoubt atomic.Bool
}

// Open opens the store at a postgres:// address or in a file, for a server. It makes one if there is
// none, and migrates one of format 1.
func Open(ctx context.Context, address string) (*Store, error) { return open(ctx, address, true) }

// OpenToRead opens a store that exists, and that a server may be using. It too migrates format 1.
func OpenToRead(ctx context.Context, address string) (*Store, error) {
	return open(ctx, address, false)
}

func open(ctx context.Context, address string, toWrite bool) (*Store, error) {
	e, err := engineFor(address)
	if err != nil {
		return nil, fmt.Errorf("cannot open the store: %w", err)
	}
	s := &Store{engine: e}
	if err := s.connect(ctx, toWrite); err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", e, err)
	}
	return s, nil
}

func (s *Store) connect(ctx context.Context, toWrite bool) (err error) {
	if s.db, s.Migrated, err = s.engine.open(ctx, toWrite); err != nil {
		return s.engine.explain(err)
	}
	s.reader = &session{engine: s.engine, on: s.db}
	kept, err := s.reader.customs()
	if err != nil {
		return errors.Join(err, s.engine.close(s.db))
	}
	s.exactLearners.Store(kept.ExactLearners)
	s.adds = newGrouper(s.addGroup)
	if toWrite && s.engine.hasOneWriter() {
		s.stamps = new(stamps)
	} else {
		s.probes = newGrouper(s.probeGroup)
	}
	return nil
}

// String names the store, with no password.
func (s *Store) String() string { return s.engine.String() }

// Close waits for the writes under way. Later calls fail.
func (s *Store) Close() error {
	s.adds.close()
	if s.probes != nil {
		s.probes.close()
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	s.dropWriter()
	return s.engine.close(s.db)
}

// transact makes a change whole or not at all, while nobody else changes these learners. When it
// returns, the change is on disk.
func (s *Store) transact(learners []key, change func(*session) error) (err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	defer func() {
		if err != nil {
			s.inDoubt.Store(true)
		}
	}()
	defer s.stamps.advance(learners)
	if err := s.begin(learners); err != nil {
		s.dropWriter()
		return err
	}
	err = change(s.writer)
	if err == nil {
		err = s.engine.commit(s.writer)
	}
	if err != nil && !s.engine.rollBack(s.writer) {
		s.dropWriter()
	}
	return err
}

func (s *Store) begin(learners []key) error {
	if err := s.engine.intact(); err != nil {
		return err
	}
	// A connection that was kept may have outlived its database server.
	if s.writer != nil && s.engine.begin(s.writer, learners) == nil {
		return nil
	}
	s.dropWriter()
	if err := s.connectWriter(); err != nil {
		return err
	}
	return s.engine.begin(s.writer, learners)
}

func (s *Store) connectWriter() error {
	ctx, cancel := s.engine.deadline()
	defer cancel()
	conn, err := s.db.Conn(ctx)
	if err == nil {
		s.writer = &session{engine: s.engine, on: conn}
	}
	return s.engine.explain(err)
}

func (s *Store) dropWriter() {
	if s.writer != nil {
		s.writer.discard()
		s.writer = nil
	}
}

// Readable fails if the store cannot be read.
func (s *Store) Readable() error {
	if err := s.engine.intact(); err != nil {
		return err
	}
	_, err := s.reader.setting(formatSetting)
	return err
}

var changeNothing = &statement{text: `update cldkt_settings set value = value where name is null`}

// Writable fails if the store cannot be written. It writes nothing, unless a write has failed. Then it writes as many
// pages as an answer may, since the last few bytes of a full disk can take less.
func (s *Store) Writable() error {
	if !s.inDoubt.Swap(false) {
		return s.transact(nil, func(w *session) error { return w.exec(changeNothing) })
	}
	filler := make([]byte, 32<<10)
	rand.Read(filler)
	return s.set(fillerSetting, filler)
}

func (s *Store) set(name string, value []byte) error {
	return s.transact(nil, func(w *session) error { return w.exec(putSetting, row{[]byte(name), value}) })
}
