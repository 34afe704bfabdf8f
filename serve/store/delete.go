package store

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"cldkt-gpu/data"
)

// ErrNotWiped is the error of a deletion that holds in every reply, but whose bytes are still on disk.
var ErrNotWiped = errors.New(
	"the answers are deleted, but a backup or another reader still holds their bytes in the store's files; " +
		"send the request again when it has ended")

var (
	putMark = &statement{"bytea bigint", `insert into cldkt_deletions GIVEN
		on conflict (mark) do update set until = excluded.until where excluded.until > cldkt_deletions.until`}
	dropHead    = &statement{"bytea", `delete from cldkt_learners where learner in (GIVEN)`}
	dropAnswers = &statement{"bytea", `delete from cldkt_answers where learner in (GIVEN)`}
	dropAnswer  = &statement{"bytea", `delete from cldkt_answers where id_key in (GIVEN)`}
)

// Erase removes all that is stored of a learner, even if it is damaged. Marks remain, by which no retry
// and no log can bring back an answer from before now.
func (s *Store) Erase(ctx context.Context, id string) error {
	return s.delete(ctx, id, func(w *session, h *history, _ error) error {
		until := max(time.Now().UnixMilli(), h.latest)
		if h.latest > 0 && data.IsRelative(h.last()) {
			until = h.latest
		}
		var marks [][]byte
		for _, r := range h.records {
			marks = append(marks, h.key.retryMarks(r)...)
		}
		return w.inTurn(step{putMark, append(markRows(marks), row{h.key.erasureMark(), until})},
			step{dropAnswers, []row{{h.key[:]}}}, step{dropHead, []row{{h.key[:]}}})
	})
}

// DeleteAnswer removes the answer with this id, if there is one, and counts those left.
func (s *Store) DeleteAnswer(ctx context.Context, id, answerID string) (found bool, left int, err error) {
	err = s.delete(ctx, id, func(w *session, h *history, damage error) error {
		wanted := Record{ID: strings.TrimSpace(answerID)}.id()
		at := slices.IndexFunc(h.records, func(r Record) bool { return r.ID != "" && r.id() == wanted })
		found, left = at >= 0, len(h.records)
		if !found || damage != nil {
			return damage
		}
		r := h.records[at]
		marks := append(h.key.retryMarks(r), h.key.logMark(r), h.key.logMark(Record{Answer: r.Answer}))
		rest, last := slices.Delete(h.records, at, at+1), step{dropHead, []row{{h.key[:]}}}
		left = len(rest)
		if left > 0 {
			h.answers, h.digest, h.latest = h.answers-1, h.digest-r.checksum, rest[left-1].Time.UnixMilli()
			last = step{putHead, []row{h.row()}}
		}
		return w.inTurn(step{putMark, markRows(marks)}, step{dropAnswer, []row{{h.key.idKey(r.ID)}}}, last)
	})
	return found, left, err
}

// delete gives remove as much of a history as can be read. It wipes even if nothing was removed, since
// an earlier try may have been cut short.
func (s *Store) delete(ctx context.Context, id string, remove func(w *session, h *history, damage error) error) error {
	l, err := s.find(id)
	if err != nil {
		return err
	}
	err = s.transact([]key{l.key}, func(w *session) error {
		histories, err := w.readWhole([]key{l.key})
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
		if _, whole := histories[0].version(); !whole && err == nil {
			err = errUnsound
		}
		return remove(w, histories[0], err)
	})
	if err != nil {
		return err
	}
	return s.engine.wipe(ctx, s)
}

// markRows sorts marks, so that their order on disk tells nothing, and lists each once.
func markRows(marks [][]byte) (rows []row) {
	slices.SortFunc(marks, bytes.Compare)
	for _, mark := range slices.CompactFunc(marks, bytes.Equal) {
		rows = append(rows, row{mark, int64(0)})
	}
	return rows
}

type step struct {
	*statement
	rows []row
}

func (s *session) inTurn(steps ...step) error {
	for _, step := range steps {
		if err := s.exec(step.statement, step.rows...); err != nil {
			return err
		}
	}
	return nil
}
