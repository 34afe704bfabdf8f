package data

import "slices"

// This file finds where two runs of a learner's rows agree.

// match says that a second run of rows starts at some place in a first, and agrees with it until either ends.
type match struct {
	first, second []step
	at, size      int
}

func (m match) isWhole() bool { return m.size == min(len(m.first), len(m.second)) }

const longMatch = 6

// isLong wants variety, since a learner may well answer one question, or one skill, alike many times.
func (m match) isLong() bool {
	return m.variety(sameQuestion) >= 3 || m.size >= longMatch && m.variety(sameRow) >= 4
}

func (m match) isBeyondDoubt() bool {
	var outcomes byOutcome
	m.count(&outcomes)
	return m.size >= 3*longMatch && outcomes.rarer() >= enoughRare && m.variety(sameQuestion) >= longMatch
}

func (m match) count(outcomes *byOutcome) {
	for _, s := range m.second[:m.size] {
		outcomes[s.outcome]++
	}
}

// variety counts the kinds of rows that are shared, up to longMatch. The skills of one item are one kind.
func (m match) variety(same func(a, b *step) bool) int {
	var kinds []step
	for i := 0; i < m.size && len(kinds) < longMatch; i++ {
		s := m.second[i]
		if s.item != None {
			s.set = None
		}
		if !slices.ContainsFunc(kinds, func(kind step) bool { return same(&kind, &s) }) {
			kinds = append(kinds, s)
		}
	}
	return len(kinds)
}

// joined has the rows of both runs, and the shared ones once.
func (m match) joined(merged func(row, into int32)) []step {
	for i := range m.size {
		merged(m.second[i].row, m.first[m.at+i].row)
	}
	return slices.Concat(m.first, m.second[m.size:])
}

func (s *step) question() [2]int32 { return [2]int32{s.item, s.set} }

func sameQuestion(a, b *step) bool {
	return a.item == b.item && a.set == b.set && a.order == b.order && (a.time == b.time || !a.hasTime && !b.hasTime)
}

func sameRow(a, b *step) bool { return a.outcome == b.outcome && sameQuestion(a, b) }

// align finds the longest match, by Knuth, Morris and Pratt's search. A short second run that lies inside the first
// is taken for chance, unless they start or end together.
func align(first, second []step, same func(a, b *step) bool) match {
	longest := min(len(first), len(second))
	fallback := make([]int, longest+1)
	advance := func(size int, s *step) int {
		for size > 0 && (size == len(second) || !same(s, &second[size])) {
			size = fallback[size]
		}
		if same(s, &second[size]) {
			size++
		}
		return size
	}
	for i := 1; i < longest; i++ {
		fallback[i+1] = advance(fallback[i], &second[i])
	}
	size := 0
	for i := range first {
		size = advance(size, &first[i])
		if size == len(second) && (size >= longMatch || size == i+1) {
			return match{first, second, i + 1 - size, size}
		}
	}
	return match{first, second, len(first) - size, size}
}

// bestMatch tries the likelier order of two runs, and the other only for a long match.
func bestMatch(first, second []step) (_ match, reversed bool) {
	likely, other := align(first, second, sameRow), align(second, first, sameRow)
	if other.size > likely.size && other.isLong() {
		return other, true
	}
	return likely, false
}

// repeatIn finds the longest run of rows that comes again at once. A short one counts only at the very start.
func repeatIn(steps []step, same func(a, b *step) bool) match {
	const mostTried = 64 // earlier rows with the same question
	best, before, latest := match{first: steps}, make([]int, len(steps)), map[[2]int32]int{}
	// Only a history that hardly varies uses this up, and it would take quadratic time.
	comparisons := mostTried * len(steps)
	for second := 0; second < len(steps) && comparisons > 0; second++ {
		question := steps[second].question()
		before[second] = latest[question] - 1
		latest[question] = second + 1
		try := func(first int) {
			m := match{steps[:second], steps[second:], first, 0}
			for m.size < min(second-first, len(m.second)) && same(&steps[first+m.size], &m.second[m.size]) {
				m.size++
			}
			comparisons -= m.size
			if m.size == second-first && (m.isLong() || first == 0 && (m.size > 1 || len(steps) == 2)) {
				best = m
			}
		}
		for first, tried := before[second], 0; first >= 0 && tried < mostTried; first, tried = before[first], tried+1 {
			if size := second - first; size > best.size && second+size <= len(steps) {
				try(first)
			}
		}
		if second > best.size && 2*second <= len(steps) {
			try(0)
		}
	}
	return best
}

// inAnyOrder pairs the shorter run's rows with the longer's, by outcome too where it can. It returns the longer, and
// the rows that found no pair.
func inAnyOrder(a, b []step, pair func(row, with *step)) []step {
	if len(a) > len(b) {
		a, b = b, a
	}
	waiting := map[likeness][]*step{}
	keyOf := func(s step, outcome Outcome) likeness {
		s.outcome = outcome
		if !s.hasTime {
			s.time = 0
		}
		return s.likeness()
	}
	for i := range b {
		key := keyOf(b[i], b[i].outcome)
		waiting[key] = append(waiting[key], &b[i])
	}
	for flip := range Outcome(2) {
		a = slices.DeleteFunc(slices.Clone(a), func(s step) bool {
			key := keyOf(s, s.outcome^flip)
			if len(waiting[key]) == 0 {
				return false
			}
			pair(&s, waiting[key][0])
			waiting[key] = waiting[key][1:]
			return true
		})
	}
	return slices.Concat(a, b)
}
