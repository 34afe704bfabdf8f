package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// engine is what differs between SQLite and PostgreSQL.
type engine interface {
	fmt.Stringer
	// open returns a database that has the tables, and how many answers it migrated to get there.
	open(ctx context.Context, toWrite bool) (db *sql.DB, migrated int, err error)
	close(*sql.DB) error
	hasOneWriter() bool
	// intact fails if what is open is no longer the store at the address.
	intact() error
	// token returns the one that is kept for the store, or "". Given a fresh one, it keeps that if there is none.
	token(s *Store, fresh string) (string, error)

	// prepares is false where the driver decides whether to keep statements.
	prepares() bool
	// given is the SQL for rows of these types, and arguments is what to run it with, once or more.
	given(types []string) string
	arguments(rows []row) []row
	// deadline bounds one statement.
	deadline() (context.Context, context.CancelFunc)
	// explain words an error of the driver's for users, on one line.
	explain(error) error

	// begin starts a transaction that has these learners to itself.
	begin(w *session, learners []key) error
	commit(w *session) error
	// rollBack undoes a transaction, or reports that its connection is to be closed instead.
	rollBack(w *session) (done bool)
	// wipe removes what is left of deleted rows.
	wipe(ctx context.Context, s *Store) error
	// inspect checks the database's own structure.
	inspect(ctx context.Context, db *sql.DB) error
	backup(ctx context.Context, db *sql.DB, path string) error
}

// connectionString finds other programs' ways to name a database: Host=db;Password=x, host=db, or user:x@db.
var connectionString = regexp.MustCompile(
	`(?i)^(jdbc|postgres|postgresql|pgsql):|^[^/\\]*:[^\\]*@|(password|pwd)\s*=|` +
		`(^|[;\s])(host|hostaddr|server|data source|port|dbname|database|user|user id|username|service)\s*=`)

func engineFor(address string) (engine, error) {
	scheme, _, isURL := strings.Cut(address, "://")
	switch {
	case isURL && (scheme == "postgres" || scheme == "postgresql"):
		return newPostgres(address)
	case isURL || address == "" || connectionString.MatchString(address):
		// The address is not repeated, as it may hold a password.
		return nil, errors.New("name a file, or write the address as " + postgresExample)
	}
	return &sqliteFile{path: address}, nil
}

// row is the arguments of a statement: each an int64 or a []byte, of which nil is null.
type row = []any

// statement is SQL that both engines take. Where it has types, GIVEN in its text stands for any number
// of rows of them, so that a whole group of requests costs PostgreSQL one round trip.
type statement struct{ types, text string }

// session runs statements on a pool, or on the one connection that holds a transaction.
type session struct {
	engine engine
	on     interface {
		PrepareContext(context.Context, string) (*sql.Stmt, error)
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	// until, if there is one, replaces the deadline of each statement.
	until    context.Context
	prepared sync.Map
}

// runner is a statement that is ready to run.
type runner interface {
	ExecContext(context.Context, ...any) (sql.Result, error)
	QueryContext(context.Context, ...any) (*sql.Rows, error)
	Close() error
}

// unprepared sends its text each time.
type unprepared struct {
	*session
	text string
}

func (u unprepared) ExecContext(ctx context.Context, arguments ...any) (sql.Result, error) {
	return u.on.ExecContext(ctx, u.text, arguments...)
}

func (u unprepared) QueryContext(ctx context.Context, arguments ...any) (*sql.Rows, error) {
	return u.on.QueryContext(ctx, u.text, arguments...)
}

func (unprepared) Close() error { return nil }

func (s *session) prepare(ctx context.Context, st *statement) (ready runner, err error) {
	if prepared, known := s.prepared.Load(st); known {
		return prepared.(runner), nil
	}
	if text := st.sql(s.engine); s.engine.prepares() {
		ready, err = s.on.PrepareContext(ctx, text)
	} else {
		ready = unprepared{s, text}
	}
	if err == nil {
		s.prepared.Store(st, ready) // the loser of a race is closed with the pool
	}
	return ready, err
}

func (st *statement) sql(e engine) string {
	return strings.Replace(st.text, "GIVEN", e.given(strings.Fields(st.types)), 1)
}

func (s *session) run(st *statement, rows []row, once func(context.Context, runner, row) error) error {
	if st.types == "" {
		rows = []row{nil}
	} else if len(rows) == 0 {
		return nil
	} else {
		rows = s.engine.arguments(rows)
	}
	ctx, cancel := s.engine.deadline()
	defer cancel()
	ctx = cmp.Or(s.until, ctx)
	prepared, err := s.prepare(ctx, st)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = once(ctx, prepared, rows[i])
	}
	return s.engine.explain(err)
}

func (s *session) exec(st *statement, rows ...row) error {
	return s.run(st, rows, func(ctx context.Context, prepared runner, arguments row) error {
		_, err := prepared.ExecContext(ctx, arguments...)
		return err
	})
}

// query scans each row of the result into the same places, and then calls found, if there is one.
func (s *session) query(st *statement, rows []row, into []any, found func() error) error {
	return s.run(st, rows, func(ctx context.Context, prepared runner, arguments row) error {
		result, err := prepared.QueryContext(ctx, arguments...)
		if err != nil {
			return err
		}
		defer result.Close()
		for result.Next() {
			if err := result.Scan(into...); err != nil {
				if result.Err() != nil {
					return result.Err()
				}
				return damaged("a stored value has the wrong type")
			}
			if found != nil {
				if err := found(); err != nil {
					return err
				}
			}
		}
		return result.Err()
	})
}

func (s *session) setting(name string) (value []byte, err error) {
	err = s.query(getSetting, []row{{[]byte(name)}}, []any{&value}, nil)
	return value, err
}

// discard closes a session's connection, which undoes any transaction on it.
func (s *session) discard() {
	for _, prepared := range s.prepared.Range {
		_ = prepared.(runner).Close()
	}
	_ = s.on.(*sql.Conn).Raw(func(any) error { return driver.ErrBadConn })
}
