package data

import (
	"cmp"
	"math"
	"slices"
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
	time, order := firstTime, int64(noOrder)
	latest := step{time: firstTime, order: noOrder}
	for _, s := range slices.Backward(steps) {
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
	sets *skillSets
	// fineTimes and orderIsID say that rows which share a time, or an order, record one event.
	fineTimes, orderIsID bool
	// latest is, by item and outcome, the index of the learner's latest such answer. An entry left
	// by another learner is caught by comparing the answer that it points to.
	latest []int32

	skillRows, duplicates int
	// unmerged counts neighbours that look like one answer's rows but for their time or order.
	unmerged int
}

// merge rewrites a learner's sorted rows as answers.
func (m *merger) merge(steps []step) ([]step, error) {
	answers := steps[:0]
	for _, s := range steps {
		s.lastSet = s.set
		slot := &m.latest[int(s.item+1)*(int(Unanswered)+1)+int(s.outcome)]
		if int(*slot) < len(answers) && answers[*slot].item == s.item && answers[*slot].outcome == s.outcome {
			merged, err := m.absorb(&answers[*slot], &s, int(*slot) == len(answers)-1)
			if err != nil {
				return nil, err
			}
			if merged {
				continue
			}
		}
		*slot, answers = int32(len(answers)), append(answers, s)
	}
	return answers, nil
}

// absorb adds a row to an answer with the same item and outcome, if it is part of that answer.
func (m *merger) absorb(answer, row *step, adjacent bool) (bool, error) {
	sameEvent := m.orderIsID && row.hasOrder && answer.hasOrder || m.fineTimes && row.hasTime && answer.hasTime && row.item != None
	otherSkill := row.item != None && row.set != None && answer.set != None && row.set != answer.lastSet
	if compareMoments(answer, row) != 0 {
		if adjacent && otherSkill {
			m.unmerged++
		}
		return false, nil
	}
	dated := row.hasTime || row.hasOrder
	if !sameEvent && (!otherSkill || !adjacent && !dated) {
		return false, nil
	}
	union, err := m.sets.union(answer.set, row.set)
	switch {
	case err != nil:
		return false, err
	case union != answer.set || !dated:
		m.skillRows++
	case sameEvent:
		m.duplicates++
	default: // the same day or minute, and nothing new: another attempt
		return false, nil
	}
	answer.set, answer.lastSet = union, row.set
	return true, nil
}

// earliest is the first time in a column, which stands in for a learner who has none.
func earliest(times *column[float64]) float64 {
	first := math.Inf(1)
	for row := range times.length {
		if t := *times.at(row); t < first {
			first = t
		}
	}
	return first
}
