package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/data"
)

// This file takes in what another store's export holds beside its answers.

// preface is what an export says in its first row. Marks counts those at its end.
type preface struct {
	customs
	Marks int `json:"marks,omitempty"`
}

// adoptCustoms gives a new store those of the one whose export it imports.
func (s *Store) adoptCustoms(theirs *preface) error {
	if theirs == nil {
		return nil
	}
	return s.amend(func(_ *session, kept *customs, used bool) error {
		if !used {
			*kept = theirs.customs
		}
		return nil
	})
}

// removeMarked deletes the answers that another store has deleted or regraded since its last export came here.
func (s *Store) removeMarked(ctx context.Context, carried map[key]int64) error {
	if len(carried) == 0 {
		return nil
	}
	scanner := s.scanner(ctx)
	own, err := scanner.allMarks()
	if err != nil {
		return err
	}
	fresh := maps.Clone(carried)
	isFresh := func(hash []byte) bool {
		_, found := fresh[key(hash)]
		return found
	}
	for _, m := range own {
		if fresh[key(m.hash)] <= m.number {
			delete(fresh, key(m.hash))
		}
	}
	heads, _, err := scanner.heads()
	if err != nil || len(heads) == 0 || len(fresh) == 0 {
		return err
	}
	for _, batch := range inBatches(heads) {
		err := s.transact(keysOfHeads(batch), func(w *session) error {
			histories, err := w.sound(batch)
			for i := 0; i < len(histories) && err == nil; i++ {
				h := histories[i]
				err = w.remove(h, func(r Record) bool {
					return isFresh(h.key.retryMark(r)) || isFresh(h.key.revisionMark(r)) ||
						isFresh(h.key.deletionsMark(r))
				})
			}
			return err
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return s.engine.wipe(ctx, s)
}

// In an export, marks stand after this word, so many to a cell.
const (
	marksWord    = "marks"
	marksPerCell = 200
)

func remarksOf(marks []mark) (cells []string) {
	for some := range slices.Chunk(marks, marksPerCell) {
		cell := []byte(marksWord)
		for _, m := range some {
			cell = fmt.Appendf(cell, " %x:%d", m.hash, m.number)
		}
		cells = append(cells, string(cell))
	}
	return cells
}

var errRemark = errors.New("the column " + data.ExportColumn + " has been changed: export the store again")

// readRemarks gives no preface for a log that is no export, or that has lost its first row.
func readRemarks(remarks []string) (first *preface, marks []mark, _ error) {
	for _, remark := range remarks {
		if strings.HasPrefix(remark, "{") && json.Unmarshal([]byte(remark), &first) != nil {
			return nil, nil, errRemark
		}
		list, hasMarks := strings.CutPrefix(remark, marksWord)
		if !hasMarks {
			continue
		}
		for text := range strings.FieldsSeq(list) {
			digits, number, _ := strings.Cut(text, ":")
			hash, badHash := hex.DecodeString(digits)
			n, badNumber := strconv.ParseInt(number, 10, 64)
			if badHash != nil || badNumber != nil || len(hash) != len(key{}) {
				return nil, nil, errRemark
			}
			marks = append(marks, mark{hash, n})
		}
	}
	if first != nil && len(marks) < first.Marks {
		return nil, nil, errors.New("the export lacks the deletions that were at its end: export the store again")
	}
	return first, marks, nil
}
