package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"cldkt-gpu/data"
)

// batchAnswers is about how many answers are read or written at a time, of many learners.
const batchAnswers = 20_000

// batches cuts a list of learners into runs of about batchAnswers.
func batches[T any](learners []T, answers func(T) int) (runs [][]T) {
	start, size := 0, 0
	for i, l := range learners {
		size += answers(l) + 1
		if size >= batchAnswers || i == len(learners)-1 {
			runs = append(runs, learners[start:i+1])
			start = i + 1
			size = 0
		}
	}
	return runs
}

// Imported counts what became of a log's answers, but for those that were stored already.
type Imported struct {
	Added int
	// Deleted were left out, as they or their learners were deleted.
	Deleted int
	// Differing have the id of a stored answer with another item or outcome, which stays as it is.
	Differing int
}

// Import adds the answers of a log that the store lacks. It refuses a log before it writes any of it, and
// passes over one that it has finished before. An import that was cut short can be run again.
func (s *Store) Import(ctx context.Context, log *data.Log) (total Imported, err error) {
	learners, err := s.learnersOf(log)
	if err != nil {
		return total, err
	}
	runs := batches(learners, func(l logged) int { return log.Length(l.number) })
	finished, err := s.reader.setting(importedSetting + log.Summary.Checksum)
	for i := 0; i < len(runs) && err == nil && finished == nil; i++ {
		_, err = (&merger{log: log, session: s.reader}).plan(runs[i])
		err = cmp.Or(err, ctx.Err())
	}
	for i := 0; i < len(runs) && err == nil; i++ {
		err = cmp.Or(ctx.Err(), s.transact(keysOf(runs[i]), func(w *session) error {
			if finished != nil {
				return w.exec(putName, namesOf(runs[i])...)
			}
			return (&merger{log: log, session: w}).merge(runs[i], &total)
		}))
	}
	if err == nil && finished == nil {
		err = s.set(importedSetting+log.Summary.Checksum, []byte{1})
	}
	return total, err
}

// logged is a learner of a log.
type logged struct {
	learner
	number int32
}

// learnersOf lists them in the order of the tables, which then grow a page at a time.
func (s *Store) learnersOf(log *data.Log) ([]logged, error) {
	learners := make([]logged, len(log.Learners))
	for i, id := range log.Learners {
		l, err := s.find(id)
		if err != nil {
			return nil, err
		}
		learners[i] = logged{l, int32(i)}
	}
	slices.SortFunc(learners, func(a, b logged) int { return bytes.Compare(a.key[:], b.key[:]) })
	for i := 1; i < len(learners); i++ {
		if a, b := learners[i-1], learners[i]; a.key == b.key {
			return nil, fmt.Errorf("%q and %q are one learner to the store: spell them alike", log.Learners[a.number],
				log.Learners[b.number])
		}
	}
	return learners, nil
}

func keysOf(learners []logged) (keys []key) {
	for _, l := range learners {
		keys = append(keys, l.key)
	}
	return keys
}

func namesOf(learners []logged) (rows []row) {
	for _, l := range learners {
		if l.name != nil {
			rows = append(rows, row{l.key[:], l.name})
		}
	}
	return rows
}

// merger compares some of a log's learners with the store.
type merger struct {
	*session
	log    *data.Log
	counts Imported
}

// gap is what a learner's stored history lacks.
type gap struct {
	*history
	lacking []Record
}

func (m *merger) merge(learners []logged, total *Imported) error {
	gaps, err := m.plan(learners)
	if err != nil {
		return err
	}
	var heads []head
	var answers []row
	for i, g := range gaps {
		for _, r := range g.lacking {
			answers = append(answers, g.append(&r))
		}
		if named := g.learn(learners[i].learner); len(g.lacking) > 0 || named && g.answers > 0 {
			heads = append(heads, g.head)
		}
	}
	total.Added += len(answers)
	total.Deleted += m.counts.Deleted
	total.Differing += m.counts.Differing
	return write(m.session, heads, answers)
}

func (m *merger) plan(learners []logged) ([]gap, error) {
	histories, err := m.readWhole(keysOf(learners))
	if err != nil {
		return nil, err
	}
	var marks [][]byte
	for _, l := range learners {
		marks = append(marks, l.key.erasureMark())
	}
	erased, err := m.marked(marks)
	if err != nil {
		return nil, err
	}
	gaps := make([]gap, len(learners))
	for i, l := range learners {
		gaps[i].history = histories[i]
		if gaps[i].lacking, err = m.lacking(histories[i], l.number, erased[i]); err != nil {
			return nil, fmt.Errorf("learner %q: %w", m.log.Learners[l.number], err)
		}
	}
	return gaps, m.dropDeleted(gaps)
}

// lacking returns a learner's answers that are in the log and not in the store. Those up to the time of
// an erasure count as deleted, whether or not they were ever stored.
func (m *merger) lacking(h *history, learner int32, erasedUntil *int64) (records []Record, err error) {
	if _, whole := h.version(); !whole {
		return nil, errUnsound
	}
	for _, row := range m.log.RowsOf([]int32{learner}) {
		if m.log.Outcome[row] == data.Unanswered {
			continue
		}
		r := Record{Answer: m.log.Answer(row)}
		if m.log.AnswerID != nil {
			r.ID = m.log.AnswerID[row]
		}
		if err := checkTime(r.Time); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	if records, err = onceEach(records); err != nil {
		return nil, err
	}
	records, stored := m.withoutKnownIDs(records, h.records)
	if m.log.Time != nil {
		records = m.withoutKnownTimes(records, stored)
	}
	if before := len(records); erasedUntil != nil {
		records = slices.DeleteFunc(records, func(r Record) bool { return r.Time.UnixMilli() <= *erasedUntil })
		m.counts.Deleted += before - len(records)
	}
	if m.log.Time == nil {
		records, err = withoutKnownStart(records, stored, cmp.Or(h.last(), time.UnixMilli(0)))
	}
	if err == nil && len(records) > 0 && len(h.records)+len(records) > MaxHistory {
		err = ErrFull
	}
	return records, err
}

func (m *merger) dropDeleted(gaps []gap) error {
	var some bool
	if err := m.query(hasMarks, nil, []any{&some}, nil); err != nil || !some {
		return err
	}
	var marks [][]byte
	for _, g := range gaps {
		for _, r := range g.lacking {
			marks = append(marks, g.key.logMark(r))
		}
	}
	deleted, err := m.marked(marks)
	for i := range gaps {
		var kept []Record
		for _, r := range gaps[i].lacking {
			if deleted[0] == nil {
				kept = append(kept, r)
			} else {
				m.counts.Deleted++
			}
			deleted = deleted[1:]
		}
		gaps[i].lacking = kept
	}
	return err
}

var (
	hasMarks = &statement{text: `select exists (select 1 from cldkt_deletions)`}
	getMark  = &statement{"bigint bytea",
		`with g (n, mark) as (GIVEN) select g.n, d.until from g join cldkt_deletions d on d.mark = g.mark`}
)

// marked gives each mark's until, or nil if it is not stored.
func (s *session) marked(marks [][]byte) ([]*int64, error) {
	rows, found := make([]row, len(marks)), make([]*int64, len(marks))
	for i, mark := range marks {
		rows[i] = row{int64(i), mark}
	}
	var n, until int64
	return found, s.query(getMark, rows, []any{&n, &until}, func() error {
		found[n] = new(until)
		return nil
	})
}
