package store

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// ErrNotWiped is the error of a deletion that holds in every reply, but whose bytes are still on disk.
var ErrNotWiped = errors.New(
	"the answers are deleted, but a backup or another reader still holds their bytes in the store's files; " +
		"send the request again when it has ended")

var (
	dropHead    = &statement{"bytea", `delete from cldkt_learners where learner in (GIVEN)`}
	dropAnswers = &statement{"bytea", `delete from cldkt_answers where learner in (GIVEN)`}
	dropAnswer  = &statement{"bytea bigint bigint",
		`delete from cldkt_answers where (learner, moment, number) in (GIVEN)`}
)

// Erase removes all that is stored of a learner, even if it is damaged. Marks remain, by which no retry
// and no log can bring back an answer from before now.
func (s *Store) Erase(ctx context.Context, id string) error {
	err := s.change(id, func(w *session, h *history, _ error) error {
		marks := marksOf(max(time.Now().UnixMilli(), h.latest), h.key.erasureMark())
		for _, r := range h.records {
			marks = append(marks, marksOf(0, h.key.retryMarks(r)...)...)
		}
		if err := w.putMarks(marks); err != nil {
			return err
		}
		return w.inTurn(step{dropAnswers, []row{{h.key[:]}}}, step{dropHead, []row{{h.key[:]}}})
	})
	if err != nil {
		return err
	}
	return s.engine.wipe(ctx, s)
}

// DeleteAnswer removes the answer with this id, if there is one, and counts those left. It wipes even if
// there is none, since an earlier try may have been cut short.
func (s *Store) DeleteAnswer(ctx context.Context, id, answerID string) (found bool, left int, err error) {
	err = s.change(id, func(w *session, h *history, damage error) error {
		place := h.placeOf(answerID)
		found, left = place >= 0, len(h.records)
		if !found || damage != nil {
			return damage
		}
		left--
		r := h.records[place]
		if err := w.markDeleted(h.key, r, place); err != nil {
			return err
		}
		return w.remove(h, func(other Record) bool { return other.number == r.number })
	})
	if err != nil {
		return false, 0, err
	}
	return found, left, s.engine.wipe(ctx, s)
}

func (s *session) markDeleted(k key, r Record, place int) error {
	counters := append(k.logMarks(r), k.deletionsMark(r))
	counts, err := s.marked(counters...)
	if err != nil {
		return err
	}
	marks := marksOf(counts[key(k.deletionsMark(r))]+1, k.retryMarks(r)...)
	for _, hash := range counters {
		marks = append(marks, mark{hash, counts[key(hash)] + 1})
	}
	return s.putMarks(append(marks, mark{k.placeMark(r), int64(place + 1)}))
}

// Regraded says what became of a new grade. It is Stale if that revision or a later one has been taken.
type Regraded struct {
	Found, Stale bool
	Answers      int
}

// Regrade changes the outcome of the answer with this id, which keeps its place. The highest revision stands,
// whatever the order of arrival, and the answer as it was first sent has revision 0.
func (s *Store) Regrade(id, answerID string, correct bool, revision int64) (result Regraded, err error) {
	err = s.change(id, func(w *session, h *history, damage error) error {
		place := h.placeOf(answerID)
		result = Regraded{Found: place >= 0, Answers: len(h.records)}
		if !result.Found || damage != nil {
			return damage
		}
		r := h.records[place]
		latest := h.key.revisionMark(r)
		known, err := w.marked(latest)
		result.Stale = revision <= known[key(latest)]
		if result.Stale || err != nil {
			return err
		}
		marks := append(marksOf(math.MaxInt64, h.key.retryMarks(r)...), mark{latest, revision})
		if err := w.putMarks(marks); err != nil {
			return err
		}
		h.digest -= r.checksum
		r.Correct = correct
		moment, body := r.Time.UnixMilli(), r.encode()
		h.digest += checksum(moment, r.number, body)
		return w.inTurn(step{dropAnswer, []row{{h.key[:], moment, r.number}}},
			step{putAnswer, []row{{h.key[:], moment, r.number, body, h.key.idKey(r.ID), h.key.tieKey(r)}}},
			step{putHead, []row{h.row()}})
	})
	return result, err
}

// placeOf is -1 if no answer has the id.
func (h *history) placeOf(answerID string) int {
	wanted := Record{ID: strings.TrimSpace(answerID)}.id()
	return slices.IndexFunc(h.records, func(r Record) bool { return r.ID != "" && r.id() == wanted })
}

// remove drops some answers of a sound history.
func (s *session) remove(h *history, goes func(Record) bool) error {
	var rows []row
	for _, r := range h.records {
		if goes(r) {
			rows = append(rows, row{h.key[:], r.Time.UnixMilli(), r.number})
			h.answers--
			h.digest -= r.checksum
		} else {
			h.latest = r.Time.UnixMilli()
		}
	}
	switch {
	case rows == nil:
		return nil
	case h.answers == 0:
		return s.inTurn(step{dropAnswer, rows}, step{dropHead, []row{{h.key[:]}}})
	}
	return s.inTurn(step{dropAnswer, rows}, step{putHead, []row{h.row()}})
}

// change gives apply as much of a history as can be read, in a transaction.
func (s *Store) change(id string, apply func(w *session, h *history, damage error) error) error {
	l, err := s.find(id)
	if err != nil {
		return err
	}
	return s.transact([]key{l.key}, func(w *session) error {
		histories, err := w.readWhole([]key{l.key})
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
		if _, whole := histories[0].version(); !whole && err == nil {
			err = errUnsound
		}
		return apply(w, histories[0], err)
	})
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
