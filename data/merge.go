package data

import (
	"cmp"
	"slices"

	"cldkt-gpu/data/internal/read"
)

// step is one row of a learner, and after merging one answer.
type step struct {
	time    float64
	order   int64
	row     int32
	item    int32
	set     int32
	lastSet int32 // of the latest row merged into the answer
	outcome Outcome
	// hasTime and hasOrder are false where the value is borrowed from another row, or absent.
	hasTime, hasOrder bool
}

func compareMoments(a, b *step) int {
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.order, b.order))
}

// sortSteps orders a learner's rows by time, then order id, then place in the input. A row that
// lacks one takes that of the row before it, and a question not yet asked comes last. It returns
// how often a row was earlier than the one before it.
func sortSteps(steps []step, firstTime float64) (descents int) {
	time, order := firstTime, int64(read.NoOrder)
	latest := step{time: firstTime, order: read.NoOrder}
	for i := len(steps) - 1; i >= 0; i-- {
		s := &steps[i]
		if s.hasTime {
			time, latest.time = s.time, max(latest.time, s.time)
		}
		if s.hasOrder {
			order, latest.order = s.order, max(latest.order, s.order)
		}
	}
	for i := range steps {
		s := &steps[i]
		if s.hasTime {
			time = s.time
		}
		if s.hasOrder {
			order = s.order
		}
		s.time, s.order = time, order
		if s.outcome == Unanswered && !s.hasTime && !s.hasOrder {
			s.time, s.order = latest.time, latest.order
		}
		if i > 0 && compareMoments(s, &steps[i-1]) < 0 {
			descents++
		}
	}
	if descents > 0 {
		slices.SortFunc(steps, func(a, b step) int { return cmp.Or(compareMoments(&a, &b), cmp.Compare(a.row, b.row)) })
	}
	return descents
}

// merger makes one step of each real answer.
type merger struct {
	sets    *skillSets
	origins *origins
	// fineTimes and orderIsID say that rows which share a time, or an order, record one event.
	fineTimes, orderIsID bool
	// latest is, by item and outcome, the index of the learner's latest such answer. An entry left
	// by another learner is caught by comparing the answer that it points to.
	latest []int32

	skillRows, duplicates int
	// unmerged counts neighbours that look like one answer's rows but for their time or order.
	unmerged int
}

func (b *Builder) newMerger(sets *skillSets) *merger {
	return &merger{
		sets: sets, origins: &b.origins, latest: make([]int32, (len(b.items.names)+1)*(int(Unanswered)+1)),
		fineTimes: b.found.Clock.Times.Len() > 0 && !b.survey.Schema.CoarseTimes,
		orderIsID: b.survey.OrderIsID && b.found.HasOrder,
	}
}

// merge rewrites a learner's sorted rows as answers.
func (m *merger) merge(steps []step) ([]step, error) {
	answers := steps[:0]
	for i := range steps {
		s := &steps[i]
		s.lastSet = s.set
		slot := &m.latest[int(s.item+1)*(int(Unanswered)+1)+int(s.outcome)]
		if int(*slot) < len(answers) && answers[*slot].item == s.item && answers[*slot].outcome == s.outcome &&
			!m.origins.apart(answers[*slot].row, s.row) {
			merged, err := m.absorb(&answers[*slot], s, int(*slot) == len(answers)-1)
			if err != nil {
				return nil, err
			}
			if merged {
				m.origins.merged(s.row, answers[*slot].row)
				continue
			}
		}
		*slot = int32(len(answers))
		answers = append(answers, *s)
	}
	return answers, nil
}

// duplicate counts a row that was found to be a copy before merging.
func (m *merger) duplicate(row, into int32) {
	m.duplicates++
	m.origins.merged(row, into)
}

// absorb adds a row to an answer with the same item and outcome, if it is part of that answer.
func (m *merger) absorb(answer, row *step, adjacent bool) (_ bool, err error) {
	otherSkills := row.item != None && row.set != None && answer.set != None && row.set != answer.lastSet
	if compareMoments(answer, row) != 0 {
		if adjacent && otherSkills {
			m.unmerged++
		}
		return false, nil
	}
	e := encounter{
		sameID:       m.orderIsID && row.hasOrder && answer.hasOrder,
		sameFineTime: m.fineTimes && row.hasTime && answer.hasTime,
		hasItem:      row.item != None, dated: row.hasTime || row.hasOrder, adjacent: adjacent,
		otherSkills: otherSkills, addsSkill: !m.sets.holds(answer.set, row.set),
	}
	switch e.verdict() {
	case SkillRow:
		m.skillRows++
	case Duplicate:
		m.duplicates++
	default:
		return false, nil
	}
	answer.set, err = m.sets.union(answer.set, row.set)
	answer.lastSet = row.set
	return true, err
}
