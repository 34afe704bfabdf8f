package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"slices"
	"time"
)

// wipePatience is how long a deletion waits for readers to let go of the write-ahead log.
const wipePatience = 10 * time.Second

// wipe removes the two kinds of copy that secure_delete leaves.
func (*sqliteFile) wipe(ctx context.Context, s *Store) error {
	if err := s.transact(nil, clearGaps); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, wipePatience)
	defer cancel()
	for {
		if emptied, err := emptyLog(s); emptied || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ErrNotWiped
		case <-time.After(100 * time.Millisecond):
		}
	}
}

var (
	getPages = &statement{text: "select pgno, data from sqlite_dbpage where pgno > 1"}
	putPage  = &statement{"bytea bigint", "update sqlite_dbpage set data = ? where pgno = ?"}
)

// clearGaps zeroes the unused middle of every page. When SQLite shares out rows among pages, it can
// leave old copies there, which outlive the rows themselves.
func clearGaps(w *session) error {
	var cleared []row
	var number int64
	var page sql.RawBytes
	err := w.query(getPages, nil, []any{&number, &page}, func() error {
		if gap := gapOf(page); slices.ContainsFunc(gap, func(b byte) bool { return b != 0 }) {
			clear(gap)
			cleared = append(cleared, row{slices.Clone([]byte(page)), number})
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.exec(putPage, cleared...)
}

// gapOf is the space between the cell pointers and the cells of a page of an index b-tree, which all our
// tables are (https://www.sqlite.org/fileformat.html#b_tree_pages).
func gapOf(page []byte) []byte {
	const interior, leaf = 2, 10
	header, isTree := map[byte]int{interior: 12, leaf: 8}[page[0]]
	start, end := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if !isTree || start > end || end > len(page) {
		return nil
	}
	return page[start:end]
}

var (
	waitLittle  = &statement{text: "pragma busy_timeout = 20"}
	waitAsUsual = &statement{text: "pragma " + busyTimeout}
	truncateLog = &statement{text: "pragma wal_checkpoint(truncate)"}
)

// emptyLog waits only a moment for readers, since no answer can be written meanwhile.
func emptyLog(s *Store) (emptied bool, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.writer == nil {
		err = s.connectWriter()
	}
	if err == nil {
		err = s.writer.exec(waitLittle)
	}
	if err != nil {
		return false, err
	}
	var busy, frames int
	if err := s.writer.query(truncateLog, nil, []any{&busy, &frames, &frames}, nil); err != nil {
		s.dropWriter()
		return false, err
	}
	return busy == 0, s.writer.exec(waitAsUsual)
}
