package store

import (
	"bufio"
	"database/sql"
	"encoding/binary"
	"io"
	"os"
	"sync"
)

const (
	// At walFrames pages SQLite copies its write-ahead log to the database, and the writer waits. Most of
	// that work is done in the background from earlyFrames on.
	walFrames   = 16_000
	earlyFrames = walFrames - 1000

	// See https://www.sqlite.org/fileformat.html#the_write_ahead_log
	walHeaderSize, frameHeaderSize = 32, 24
)

// wal follows the write-ahead log of a store that this program writes. The store's writing lock guards it.
type wal struct {
	path string
	db   *sql.DB

	salt   uint64 // changes when the log starts again
	frames int64  // read so far
	buffer *bufio.Reader
	// littered holds the pages that were written with something in their gap. Only if it is complete
	// does it also have those from before the store was opened.
	littered map[int64]bool
	complete bool

	background sync.WaitGroup
}

func newWAL(path string, db *sql.DB) *wal {
	return &wal{path: path + "-wal", db: db, buffer: bufio.NewReaderSize(nil, 256<<10), littered: map[int64]bool{}}
}

var countFrames = &statement{text: "pragma wal_checkpoint(noop)"}

// follow takes in the frames of the last commit.
func (l *wal) follow(w *session) {
	var frames, unused int64
	err := w.query(countFrames, nil, []any{&unused, &frames, &unused}, nil)
	if l.frames < earlyFrames && frames >= earlyFrames {
		// the writer's own makes up for a failure
		l.background.Go(func() { _, _ = l.db.Exec("pragma wal_checkpoint(passive)") })
	}
	if err != nil || frames < 0 || frames > 0 && l.readUpTo(frames) != nil {
		l.complete = false
	}
}

func (l *wal) readUpTo(frames int64) error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	header := make([]byte, walHeaderSize)
	if _, err := file.ReadAt(header, 0); err != nil {
		return err
	}
	if salt := binary.BigEndian.Uint64(header[16:]); salt != l.salt {
		l.salt, l.frames = salt, 0
	}
	frameSize := frameHeaderSize + int64(binary.BigEndian.Uint32(header[8:]))
	l.buffer.Reset(io.NewSectionReader(file, walHeaderSize+l.frames*frameSize, (frames-l.frames)*frameSize))
	for ; l.frames < frames; l.frames++ {
		frame, err := l.buffer.Peek(int(frameSize))
		if err != nil {
			return err
		}
		if isLittered(frame[frameHeaderSize:]) {
			l.littered[int64(binary.BigEndian.Uint32(frame))] = true
		}
		_, _ = l.buffer.Discard(len(frame)) // they are buffered
	}
	return nil
}
