package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	// MaxHistory is the most answers that a learner may be given. It bounds the time of a first read.
	MaxHistory = 250_000
	// maxClockLead is how far ahead of the server an answer's time may be. Beyond it the time is a
	// mistake, which would make every later answer a late one.
	maxClockLead = 24 * time.Hour
)

// The reasons for refusing an answer.
var (
	ErrAhead    = errors.New("more than a day ahead")
	ErrConflict = errors.New("the learner has a different answer")
	ErrFull     = fmt.Errorf("a learner may have at most %d answers", MaxHistory)
)

func checkTime(t time.Time) error {
	if time.Until(t) > maxClockLead {
		return fmt.Errorf("the timestamp is %s, which is %w", t.UTC().Format(time.RFC3339), ErrAhead)
	}
	return nil
}

// Refusal is why one entry, and so every entry of the call, was not stored.
type Refusal struct {
	Entry  int
	Reason error
}

func (r *Refusal) Error() string { return r.Reason.Error() }
func (r *Refusal) Unwrap() error { return r.Reason }

// Entry is a learner's answer.
type Entry struct {
	Learner string
	Record
}

// Receipt says what became of an entry.
type Receipt struct {
	// Answers counts the learner's answers afterwards.
	Answers int
	// Duplicate says that it was stored before, and Deleted that it has since been deleted, and stays so.
	Duplicate, Deleted bool

	// A new answer has these: the learner's head before it, and the stamp that says nothing followed it.
	stored Record
	before head
	stamp  uint64
}

// Since is what a reader lacks, if the answer is new and comes straight after all that they have.
func (r Receipt) Since(known Version) (_ Changes, follows bool) {
	if r.Duplicate || !known.is(&r.before) || r.before.answers > 0 && r.stored.Time.Before(r.before.last()) {
		return Changes{}, false
	}
	next := known.After(r.stored)
	next.stamp = r.stamp
	return Changes{Records: []Record{r.stored}, Version: next}, true
}

// Add stores all the answers that are not retries, or none. A retry has a stored id, or has none and the
// time and content of a stored answer. An answer with no time takes the one that now gives from the time
// of the learner's latest answer. When Add returns, the answers are on disk.
func (s *Store) Add(entries []Entry, now func(last time.Time) time.Time) ([]Receipt, error) {
	a := &addition{now: now, candidates: make([]candidate, len(entries))}
	for i, e := range entries {
		if err := checkTime(e.Time); err != nil {
			return nil, &Refusal{i, err}
		}
		l, err := s.find(e.Learner)
		if err != nil {
			return nil, err
		}
		a.candidates[i] = newCandidate(l, e.Record)
	}
	if err := s.adds.do(a); err != nil {
		return nil, err
	}
	return a.receipts, a.refusal
}

// addition is one call of Add.
type addition struct {
	candidates []candidate
	now        func(last time.Time) time.Time
	receipts   []Receipt
	refusal    error
}

// candidate is an answer, and what the store held of it when its group began.
type candidate struct {
	learner
	Record
	idKey, tieKey, mark []byte // it has an idKey or a tieKey

	head    head
	earlier *Record // with its id, or else its time and content
	deleted bool
	twins   []Record
}

func newCandidate(l learner, r Record) candidate {
	c := candidate{learner: l, Record: r, idKey: l.key.idKey(r.ID), mark: l.key.retryMark(r)}
	if c.idKey == nil {
		c.tieKey = l.key.tieKey(r)
	}
	return c
}

var lookUpAnswer = &statement{"bigint bytea bigint bytea bytea bytea",
	`with g (n, learner, moment, id_key, tie_key, mark) as (GIVEN)
	select g.n, coalesce(a.moment, g.moment),
		case when g.tie_key is null then a.body else coalesce(
			(select body from cldkt_answers t where t.tie_key = g.tie_key limit 1),
			(select body from cldkt_answers f where f.learner = g.learner and f.moment = g.moment
				order by f.number limit 1)) end,
		exists (select 1 from cldkt_deletions d where d.mark = g.mark), ` + headColumns + `
	from g left join cldkt_learners l on l.learner = g.learner left join cldkt_answers a on a.id_key = g.id_key`}

func lookUp(w *session, candidates []*candidate) error {
	rows := make([]row, len(candidates))
	for i, c := range candidates {
		rows[i] = row{int64(i), c.key[:], c.Time.UnixMilli(), c.idKey, c.tieKey, c.mark}
	}
	var (
		n, moment int64
		body      []byte
		deleted   bool
		h         head
	)
	return w.query(lookUpAnswer, rows, append([]any{&n, &moment, &body, &deleted}, h.columns()...), func() error {
		c := candidates[n]
		h.key = c.key
		c.head, c.deleted = h, deleted
		if body == nil {
			return nil
		}
		stored, err := decode(moment, 0, body)
		if c.idKey != nil || stored.Content() == c.Content() {
			c.earlier = &stored
		}
		return err
	})
}

// revive lets an answer be stored again if its id has since been given to another, which was deleted in turn. A
// client that does that is putting a grade back, and not retrying.
func revive(w *session, candidates []*candidate) error {
	for _, c := range candidates {
		if !c.deleted || c.ID == "" || c.earlier != nil {
			continue
		}
		deletions, erasure := c.key.deletionsMark(c.Record), c.key.erasureMark()
		marks, err := w.marked(c.mark, deletions, erasure)
		if err != nil {
			return err
		}
		_, erased := marks[key(erasure)]
		c.deleted = erased || marks[key(c.mark)] >= marks[key(deletions)]
	}
	return nil
}

func (s *Store) addGroup(group []*addition) error {
	var candidates []*candidate
	var learners []key
	for _, a := range group {
		for i := range a.candidates {
			candidates = append(candidates, &a.candidates[i])
			learners = append(learners, a.candidates[i].key)
		}
	}
	return s.transact(learners, func(w *session) error {
		if err := lookUp(w, candidates); err != nil {
			return err
		}
		if err := revive(w, candidates); err != nil {
			return err
		}
		if err := findTwins(w, candidates); err != nil {
			return err
		}
		all := newDraft(nil)
		for _, a := range group {
			own := newDraft(all)
			a.receipts, a.refusal = own.addAll(a)
			if a.refusal == nil {
				all.take(own)
			}
		}
		for _, a := range group {
			for i, r := range a.receipts {
				if all.heads[r.before.key].writes == r.stored.number {
					a.receipts[i].stamp = s.stamps.next()
				}
			}
		}
		if err := write(w, slices.Collect(maps.Values(all.heads)), all.answers); err != nil {
			return err
		}
		return all.dropTwins(w)
	})
}

func write(w *session, heads []head, answers []row) error {
	rows := make([]row, len(heads))
	for i := range heads {
		rows[i] = heads[i].row()
	}
	if err := w.exec(putAnswer, answers...); err != nil {
		return err
	}
	return w.exec(putHead, rows...)
}
