package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"slices"
	"time"
)

// wipePatience is how long a deletion waits for readers to let go of the write-ahead log.
const wipePatience = 10 * time.Second

// wipe removes the two kinds of copy that secure_delete leaves: those in the write-ahead log, and litter.
// When SQLite shares out rows among pages, it can leave old copies in a page's unused middle, where they
// outlive the rows themselves.
//
// SQLite's own cure is VACUUM, which writes the whole file again while no answer can be stored: about a second for each
// million answers, at every deletion. Clearing only the littered pages takes milliseconds, whatever the store's size.
func (f *sqliteFile) wipe(ctx context.Context, s *Store) error {
	if err := f.clearLitter(s); err != nil {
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
	getPages = &statement{text: "select pgno, data from sqlite_dbpage"}
	getPage  = &statement{"bigint", "select pgno, data from sqlite_dbpage where pgno = ?"}
	putPage  = &statement{"bytea bigint", "update sqlite_dbpage set data = ? where pgno = ?"}
)

// clearLitter searches the whole file the first time, while answers go on being written.
func (f *sqliteFile) clearLitter(s *Store) (err error) {
	f.wiping.Lock()
	defer f.wiping.Unlock()
	setComplete := func(complete bool) (was bool) {
		s.writing.Lock()
		defer s.writing.Unlock()
		was, f.wal.complete = f.wal.complete, complete
		return was
	}
	defer func() {
		if err != nil {
			setComplete(false)
		}
	}()
	var number int64
	var page sql.RawBytes
	var suspects, cleared []row
	if !setComplete(true) {
		err = s.reader.query(getPages, nil, []any{&number, &page}, func() error {
			if isLittered(page) {
				suspects = append(suspects, row{number})
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	return s.transact(nil, func(w *session) error {
		for number := range f.wal.littered {
			suspects = append(suspects, row{number})
		}
		clear(f.wal.littered)
		for some := range slices.Chunk(suspects, 1000) {
			cleared = cleared[:0]
			err := w.query(getPage, some, []any{&number, &page}, func() error {
				if clean := bytes.Clone(page); isLittered(clean) {
					clear(gapOf(clean))
					cleared = append(cleared, row{clean, number})
				}
				return nil
			})
			if err := cmp.Or(err, w.exec(putPage, cleared...)); err != nil {
				return err
			}
		}
		return nil
	})
}

func isLittered(page []byte) bool {
	gap := gapOf(page)
	return bytes.Count(gap, []byte{0}) < len(gap)
}

// maxPages, 128 GiB of them, keeps the first byte of a page's number under 2. A page that starts with
// another's number can then not be taken for one of a b-tree.
const maxPages = 1<<25 - 1

// gapOf is the space between the cell pointers and the cells of a page of an index b-tree, which all our
// tables are (https://www.sqlite.org/fileformat.html#b_tree_pages).
func gapOf(page []byte) []byte {
	var header int
	switch page[0] {
	case 2: // interior
		header = 12
	case 10: // leaf
		header = 8
	default:
		return nil
	}
	start, end := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > len(page) {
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
	if s.writer == nil { // a write has just failed
		return false, nil
	}
	if err := s.writer.exec(waitLittle); err != nil {
		return false, err
	}
	var busy, frames int
	if err := s.writer.query(truncateLog, nil, []any{&busy, &frames, &frames}, nil); err != nil {
		s.dropWriter()
		return false, err
	}
	return busy == 0, s.writer.exec(waitAsUsual)
}
