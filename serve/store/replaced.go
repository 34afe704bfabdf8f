package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"
)

var errReplaced = errors.New("its files were removed or replaced while the server ran: restart the server")

// sentry notices when a store's files are no longer those that the server opened. SQLite itself would go on
// writing to a file that has no name, or into a backup that was copied over it.
type sentry struct {
	path string
	// file stays open until the database is closed, since closing it would free SQLite's locks too.
	file *os.File
	// pin keeps SQLite from removing its write-ahead log.
	pin  *sql.Conn
	info os.FileInfo
	log  os.FileInfo // nil if there is none
	// drawn is the userVersion that this server gave the file, or 0 if it could not.
	drawn uint32

	mutex sync.Mutex
	// verdict is set once it cannot change.
	verdict error
}

// seal is two numbers of the file's header. The first changes with its tables and in any compacted copy. Each server
// draws the second, and our backups clear it.
// See https://www.sqlite.org/fileformat.html#the_database_header
type seal struct{ schemaCookie, userVersion uint32 }

func sealOf(file io.ReaderAt) seal {
	var header [64]byte
	_, _ = file.ReadAt(header[:], 0) // a file that is cut short has the zero seal
	return seal{binary.BigEndian.Uint32(header[40:]), binary.BigEndian.Uint32(header[60:])}
}

func newSentry(ctx context.Context, path string, db *sql.DB) (_ *sentry, err error) {
	s := &sentry{path: path}
	if s.pin, err = db.Conn(ctx); err != nil {
		return nil, err
	}
	// A full disk or a slow reader keeps the number from the file. Then only its name is watched.
	drawn := rand.Uint32()>>2 + 1
	_, _ = s.pin.ExecContext(ctx, fmt.Sprintf("pragma user_version = %d; pragma wal_checkpoint(passive)", drawn))
	if s.file, err = os.Open(path); err != nil {
		return nil, errors.Join(err, s.pin.Close())
	}
	s.info, _ = s.file.Stat()
	s.log, _ = os.Stat(path + "-wal")
	if sealOf(s.file).userVersion == drawn {
		s.drawn = drawn
	}
	return s, nil
}

func isAt(path string, known os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, known)
}

// check takes a nil sentry for that of a program that only reads.
func (s *sentry) check() error {
	if s == nil {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.verdict != nil {
		return s.verdict
	}
	named, ownLog := isAt(s.path, s.info), s.log != nil && isAt(s.path+"-wal", s.log)
	switch {
	case s.drawn != 0 && sealOf(s.file).userVersion != s.drawn, !named && s.holdsAnother():
		s.verdict = errReplaced
		// The next server would apply the log to the other file, and so ruin it.
		if ownLog {
			_ = os.Rename(s.path+"-wal", s.path+replacedEnding)
		}
	case named && (ownLog || s.log == nil):
		return nil
	}
	return errReplaced
}

func (s *sentry) holdsAnother() bool {
	file, err := os.Open(s.path)
	if err != nil {
		return false
	}
	defer file.Close()
	return sealOf(file) != sealOf(s.file)
}

// close leaves a database open whose file was replaced, since closing it writes the log into the file.
func (s *sentry) close(db *sql.DB) error {
	if s == nil {
		return db.Close()
	}
	_ = s.check() // for its verdict
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if errors.Is(s.verdict, errReplaced) {
		return s.verdict
	}
	s.verdict = errClosed
	_ = s.pin.Close() // fails only if it is closed
	defer s.file.Close()
	return db.Close()
}
