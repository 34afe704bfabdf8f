package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/netfs"
)

// sqliteFile is a database that one server writes, and any program reads.
type sqliteFile struct {
	// path is as the user gave it, and target is where any links lead.
	path, target string
	lock         *flock.Flock
	// These are nil unless this program writes.
	wal    *wal
	sentry *sentry
	wiping sync.Mutex
}

// The endings of the files beside a store.
const (
	lockEnding     = "-lock"
	draftEnding    = "-migrating"
	tokenEnding    = "-token"
	replacedEnding = "-wal-replaced"
)

var sqliteEndings = []string{"", "-wal", "-shm", "-journal", lockEnding, tokenEnding}

const busyTimeout = "busy_timeout(5000)"

// pragmas are set on every connection.
var pragmas = []string{busyTimeout, "synchronous(extra)", "fullfsync(on)", "secure_delete(on)", "cell_size_check(on)",
	"temp_store(memory)", fmt.Sprintf("max_page_count(%d)", maxPages), "cache_size(-32768)",
	fmt.Sprintf("wal_autocheckpoint(%d)", walFrames), "journal_size_limit(134217728)"}

var (
	errInUse     = errors.New("another server is using it; replicas need PostgreSQL")
	errNotSQLite = errors.New("it is not a store, or its start is damaged")
)

func (f *sqliteFile) String() string { return f.path }

func (f *sqliteFile) open(ctx context.Context, toWrite bool) (db *sql.DB, migrated int, err error) {
	if toWrite {
		if err := createPrivate(f.path); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, 0, atomicfile.Cause(err)
		}
	}
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return nil, 0, atomicfile.Cause(err)
	}
	f.target = path
	defer func() {
		if err != nil || !toWrite {
			_ = f.unlock()
		}
	}()
	// A file that is not ours gets no lock beside it.
	if db, err = f.connect(ctx, path, toWrite); !errors.Is(err, errNotSQLite) {
		return db, 0, err
	}
	if migrated, err = f.migrate(ctx, path); err != nil {
		return nil, 0, err
	}
	db, err = f.connect(ctx, path, toWrite)
	return db, migrated, err
}

// createPrivate makes an empty file that only its owner can read. SQLite gives its others the same mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(file.Close(), atomicfile.SyncFolder(filepath.Dir(path)))
}

func (f *sqliteFile) claim(path string) error {
	if f.lock == nil {
		f.lock = flock.New(path + lockEnding)
	}
	if locked, err := f.lock.TryLock(); err != nil || locked {
		return err
	}
	return errInUse
}

func (f *sqliteFile) connect(ctx context.Context, path string, toWrite bool) (*sql.DB, error) {
	db, err := openSQLite(path)
	if err != nil {
		return nil, err
	}
	err = f.prepare(ctx, db, path, toWrite)
	if err == nil && toWrite {
		err = verify(ctx, db, "quick_check")
	}
	if err == nil && toWrite {
		_, err = db.ExecContext(ctx, "pragma journal_mode = "+journalFor(path))
		f.wal = newWAL(path, db)
	}
	if err == nil && toWrite {
		f.sentry, err = newSentry(ctx, path, db)
	}
	if err != nil {
		db.Close()
		return nil, f.explain(err)
	}
	return db, nil
}

var isRemote = netfs.IsRemote

// journalFor chooses the slower journal where other machines may open the file. A write-ahead log needs memory that
// all its users share.
func journalFor(path string) string {
	if isRemote(path) {
		return "delete"
	}
	return "wal"
}

func openSQLite(path string) (*sql.DB, error) {
	_, _ = sqlite.Fdatasync(true) // as durable as fsync and quicker, where the system has it
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"mode": {"rw"}, "_pragma": pragmas}.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		connections := min(runtime.GOMAXPROCS(0), 8) + 3
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return db, err
}

// prepare changes nothing in a file that is not a store or empty.
func (f *sqliteFile) prepare(ctx context.Context, db *sql.DB, path string, toWrite bool) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var tables, ours int
	err = tx.QueryRowContext(ctx, "select count(*), count(*) filter (where name like 'cldkt%') from sqlite_schema").
		Scan(&tables, &ours)
	switch {
	case err != nil:
	case ours > 0:
		err = checkFormat(ctx, tx)
	case tables > 0:
		err = errors.New("it is another program's database")
	case !toWrite:
		err = errNoStore
	default:
		// SQLite takes a file of one byte for an empty one.
		if info, statErr := os.Stat(path); statErr == nil && info.Size() == 1 {
			err = errNotSQLite
		}
	}
	if err == nil && toWrite {
		err = f.claim(path)
	}
	if err == nil && tables == 0 {
		err = makeTables(ctx, tx, "without rowid")
	}
	return err
}

func (f *sqliteFile) close(db *sql.DB) error {
	if f.wal != nil {
		f.wal.background.Wait()
	}
	return errors.Join(f.sentry.close(db), f.unlock())
}

func (f *sqliteFile) unlock() error {
	if f.lock == nil {
		return nil
	}
	return f.lock.Close()
}

func (*sqliteFile) hasOneWriter() bool { return true }
func (*sqliteFile) prepares() bool     { return true }
func (f *sqliteFile) intact() error    { return f.sentry.check() }

func (*sqliteFile) given(types []string) string {
	return "values (" + strings.TrimPrefix(strings.Repeat(", ?", len(types)), ", ") + ")"
}

func (*sqliteFile) arguments(rows []row) []row { return rows }

// deadline sets none: no network lies between, and watching for one costs a goroutine a statement.
func (*sqliteFile) deadline() (context.Context, context.CancelFunc) {
	return context.Background(), func() {}
}

func (*sqliteFile) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch uint8(cause.Code()) {
		case sqlite3.SQLITE_NOTADB:
			return errNotSQLite
		case sqlite3.SQLITE_CORRUPT:
			return damaged("its file is cut short or overwritten in part; restore a backup")
		}
	}
	return err
}

var beginAlone = &statement{text: "begin immediate"}

func (*sqliteFile) begin(w *session, _ []key) error { return w.exec(beginAlone) }

func (f *sqliteFile) commit(w *session) error {
	err := w.exec(commit)
	if f.wal != nil {
		f.wal.follow(w)
	}
	return err
}

var rollback = &statement{text: "rollback"}

// rollBack keeps the connection, since on a full disk another might not open.
func (*sqliteFile) rollBack(w *session) bool {
	_ = w.exec(rollback) // fails where SQLite has done it already
	return true
}

func (f *sqliteFile) inspect(ctx context.Context, db *sql.DB) error {
	return f.explain(verify(ctx, db, "integrity_check"))
}

// verify runs one of SQLite's own checks.
func verify(ctx context.Context, db *sql.DB, check string) error {
	var finding string
	if err := db.QueryRowContext(ctx, "pragma "+check+"(1)").Scan(&finding); err != nil || finding == "ok" {
		return err
	}
	return damaged("its file is overwritten in part (%s); restore a backup",
		finding[strings.LastIndex(finding, "\n")+1:])
}

// backup replaces path only with a copy that passes Check.
func (f *sqliteFile) backup(ctx context.Context, db *sql.DB, path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", path)
	}
	if _, err := os.Stat(path + "-wal"); err == nil {
		return fmt.Errorf("%s is a store that is in use, or that was not closed; write to another file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".draft-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, atomicfile.Cause(err))
	}
	defer removeSQLite(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	absolute, err := filepath.Abs(draft.Name())
	if err == nil {
		_, err = db.ExecContext(ctx, "vacuum into ?", absolute)
	}
	if err != nil {
		return f.explain(err)
	}
	return promote(ctx, draft.Name(), path)
}

// promote checks a finished store, and moves it to path in one step that outlasts a power cut.
func promote(ctx context.Context, draft, path string) error {
	s := &Store{engine: &sqliteFile{path: draft}}
	if err := s.connect(ctx, false); err != nil {
		return err
	}
	_, err := s.Check(ctx)
	if err == nil {
		_, err = s.db.ExecContext(ctx, "pragma user_version = 0") // by which a sentry tells it from the original
	}
	if err := cmp.Or(err, s.Close()); err != nil {
		return err
	}
	file, err := os.OpenFile(draft, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := cmp.Or(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return atomicfile.SyncFolder(filepath.Dir(path))
}

func removeSQLite(path string) {
	for _, ending := range sqliteEndings {
		os.Remove(path + ending)
	}
}

// Files lists those that the store at an address may have on this machine.
func Files(address string) (paths []string) {
	path, err := filepath.EvalSymlinks(address)
	if err != nil {
		return nil
	}
	for _, ending := range sqliteEndings {
		paths = append(paths, path+ending)
	}
	return paths
}
