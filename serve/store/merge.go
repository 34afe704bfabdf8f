package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
)

// merger compares some of a log's learners with the store.
type merger struct {
	*session
	log    *data.Log
	counts Imported
	// marks has those that may fit the learners' rows, less those that the log itself carries: a store that exports
	// both a mark and an answer that it fits has taken that answer again.
	marks, carried map[key]int64
}

// gap is what a learner's stored history lacks.
type gap struct {
	*history
	// lacking has the rows, and unmatched the stored answers, that nothing has yet shown to be the same.
	lacking, unmatched []Record
}

// rehearse finds any reason to refuse the log. So many new grades are a sign that its new rows are misread too.
func (m *merger) rehearse(ctx context.Context, runs [][]logged) error {
	for _, learners := range runs {
		if _, err := m.plan(learners); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	const fewest = 30
	if n := m.counts.Differing; n >= fewest && 3*n > m.log.Len() && !m.log.IsExport {
		return option.Errorf(
			"%d of the log's %d answers are stored with another outcome or item, so it is not read as "+
				"it was: check {PassScore} and the other reading flags", n, m.log.Len())
	}
	return nil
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
	m.counts.Added = len(answers)
	total.add(m.counts)
	return write(m.session, heads, answers)
}

func (m *merger) plan(learners []logged) ([]gap, error) {
	histories, err := m.readWhole(keysOf(learners))
	if err != nil {
		return nil, err
	}
	gaps := make([]gap, len(learners))
	forEach := func(stage func(*gap, int32) error) error {
		for i, l := range learners {
			gaps[i].history = histories[i]
			if err := stage(&gaps[i], l.number); err != nil {
				return fmt.Errorf("learner %q: %w", m.log.Learners[l.number], err)
			}
		}
		return nil
	}
	if err := forEach(m.match); err != nil {
		return nil, err
	}
	if err := m.fetchMarks(gaps); err != nil {
		return nil, err
	}
	return gaps, forEach(m.settle)
}

// match takes a learner's rows, less those that an id or a time shows to be stored.
func (m *merger) match(g *gap, learner int32) error {
	if _, whole := g.version(); !whole {
		return errUnsound
	}
	var records []Record
	for _, row := range m.log.RowsOf([]int32{learner}) {
		if m.log.Outcome[row] == data.Unanswered {
			continue
		}
		r := Record{Answer: m.log.AsSent(row)}
		if m.log.AnswerID != nil {
			r.ID = m.log.AnswerID[row]
		}
		if err := checkTime(r.Time); err != nil {
			return err
		}
		records = append(records, r)
	}
	records, err := onceEach(records)
	g.lacking, g.unmatched = m.withoutKnownIDs(records, g.records)
	if m.log.Time != nil {
		g.lacking = m.withoutKnownTimes(g.lacking, g.unmatched)
	}
	return err
}

func (m *merger) fetchMarks(gaps []gap) (err error) {
	var some bool
	if err := m.query(hasMarks, nil, []any{&some}, nil); err != nil || !some {
		return err
	}
	var hashes [][]byte
	for _, g := range gaps {
		hashes = append(hashes, g.key.erasureMark())
		for _, r := range g.lacking {
			hashes = append(hashes, g.key.marksToFit(r)...)
			if m.log.Time == nil {
				hashes = append(hashes, g.key.placeMark(r))
			}
		}
	}
	m.marks, err = m.marked(hashes...)
	maps.DeleteFunc(m.marks, func(hash key, number int64) bool {
		theirs, carried := m.carried[hash]
		return carried && theirs >= number
	})
	return err
}

// settle leaves out what was deleted, and places the rows of a log with no times.
func (m *merger) settle(g *gap, _ int32) (err error) {
	if until, erased := m.marks[key(g.key.erasureMark())]; erased {
		before := len(g.lacking)
		// Only a date can show that a row is from after the erasure.
		g.lacking = slices.DeleteFunc(g.lacking, func(r Record) bool {
			return r.Time.UnixMilli() <= until || data.IsRelative(r.Time)
		})
		m.counts.Deleted += before - len(g.lacking)
	}
	if m.log.Time != nil {
		g.lacking = slices.DeleteFunc(g.lacking, func(r Record) bool { return m.wasDeleted(g.key, r) })
	} else {
		g.lacking, err = m.withoutKnownStart(g.lacking, g.unmatched, func(r Record, before int) bool {
			return len(m.marks) > 0 && (r.ID != "" || int64(before) < m.marks[key(g.key.placeMark(r))]) &&
				m.wasDeleted(g.key, r)
		})
		for i := range g.lacking {
			g.lacking[i].Time = cmp.Or(g.last(), timeAt(0))
		}
	}
	if err == nil && len(g.lacking) > 0 && len(g.records)+len(g.lacking) > MaxHistory {
		err = ErrFull
	}
	return err
}

// wasDeleted uses up a mark, since one deletion accounts for only one of several rows that are alike.
func (m *merger) wasDeleted(k key, r Record) bool {
	if len(m.marks) == 0 {
		return false
	}
	for _, hash := range k.marksToFit(r) {
		left, found := m.marks[key(hash)]
		if !found {
			continue
		}
		m.marks[key(hash)] = left - 1
		if left <= 1 {
			delete(m.marks, key(hash))
		}
		m.counts.Deleted++
		return true
	}
	return false
}
