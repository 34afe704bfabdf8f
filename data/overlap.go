package data

import (
	"iter"
	"slices"
)

// A later export of a log repeats what an earlier one held. Where no time or id shows that, the rows themselves do:
// learners do not go through the same questions again with the same results. One learner might, so the whole log
// decides for each export.

// overlaps finds the rows that an export shares with those before it.
type overlaps struct {
	// starts has the first row of each export, and votes what its learners showed.
	starts []int32
	votes  []votes
	// pasted is what histories showed of exports that stand in one file with nothing between them.
	pasted votes
	// dropsDoubtful takes for copies what could also be further attempts.
	dropsDoubtful bool
}

// votes counts learners who have rows on both sides.
type votes struct {
	learners int
	// whole have all of one side in the other, and long a run that is too long for chance. Of the long ones,
	// earlier have this export's rows first.
	whole, long, earlier int
	// retakes have the same questions on both sides, with other results.
	retakes int
	rows    int
}

func (v votes) isRetake() bool { return 4*v.retakes > v.long+v.whole }

func (v votes) isSure() bool {
	const enoughRows = 8
	return v.rows >= enoughRows && !v.isRetake() && (10*v.whole >= 9*v.learners || 10*v.long >= 3*v.learners)
}

func (v votes) isLikely() bool {
	return v.isSure() || v.long >= 3 && 20*v.long >= v.learners && !v.isRetake()
}

// match says that a second run of rows starts at some place in a first, and agrees with it until either ends.
type match struct {
	first, second []step
	at, size      int
}

func (m match) isWhole() bool { return m.size == min(len(m.first), len(m.second)) }

const longMatch = 6

// isLong also wants variety, since a learner may well answer one question, or one skill, alike many times.
func (m match) isLong() bool {
	const enoughKinds = 4
	var kinds []*step
	for i := 0; i < m.size && len(kinds) < enoughKinds; i++ {
		if !slices.ContainsFunc(kinds, func(kind *step) bool { return sameRow(kind, &m.second[i]) }) {
			kinds = append(kinds, &m.second[i])
		}
	}
	return m.size >= longMatch && len(kinds) == enoughKinds
}

// joined has the rows of both runs, and the shared ones once.
func (m match) joined(merged func(row, into int32)) []step {
	for i := range m.size {
		merged(m.second[i].row, m.first[m.at+i].row)
	}
	return slices.Concat(m.first, m.second[m.size:])
}

func sameQuestion(a, b *step) bool {
	return a.item == b.item && a.set == b.set && a.order == b.order && (a.time == b.time || !a.hasTime && !b.hasTime)
}

func sameRow(a, b *step) bool { return a.outcome == b.outcome && sameQuestion(a, b) }

// align finds the longest match, by Knuth, Morris and Pratt's search. A short second run that lies inside the first
// is taken for chance, unless they start or end together.
func align(first, second []step, same func(a, b *step) bool) match {
	fallback := make([]int, len(second)+1)
	advance := func(size int, s *step) int {
		for size > 0 && (size == len(second) || !same(s, &second[size])) {
			size = fallback[size]
		}
		if same(s, &second[size]) {
			size++
		}
		return size
	}
	for i := 1; i < len(second); i++ {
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

// repeatedStart cuts a history after the longest start that then comes again at once.
func repeatedStart(steps []step, same func(a, b *step) bool) match {
	for size := len(steps) / 2; size > 0; size-- {
		shared := 0
		for shared < size && same(&steps[shared], &steps[size+shared]) {
			shared++
		}
		if shared == size && (size > 1 || len(steps) == 2) {
			return match{steps[:size], steps[size:], 0, size}
		}
	}
	return match{first: steps}
}

// byExport yields a learner's rows, which are in input order, for each export that has some.
func (o *overlaps) byExport(steps []step) iter.Seq2[int, []step] {
	return func(yield func(int, []step) bool) {
		for len(steps) > 0 {
			next, _ := slices.BinarySearch(o.starts, steps[0].row+1)
			end := 1
			for end < len(steps) && (next == len(o.starts) || steps[end].row < o.starts[next]) {
				end++
			}
			if !yield(next-1, steps[:end:end]) {
				return
			}
			steps = steps[end:]
		}
	}
}

// poll takes the votes of a learner, whose rows are in input order.
func (o *overlaps) poll(steps []step) {
	var history []step
	for export, rows := range o.byExport(steps) {
		if history == nil {
			history = rows
			continue
		}
		m, reversed := bestMatch(history, rows)
		o.votes[export].add(m, align(history, rows, sameQuestion), reversed)
		if m.isLong() || m.isWhole() {
			history = m.joined(func(_, _ int32) {})
		} else {
			history = append(history, rows...)
		}
	}
	if len(history) >= 2*longMatch {
		m := repeatedStart(history, sameRow)
		// A history that goes round and round is a drill. After an earlier export, something new follows.
		if !m.isLong() || len(m.second) > m.size && align(m.second, history, sameRow).size == len(m.second) {
			m.size = 0
		}
		o.pasted.add(m, repeatedStart(history, sameQuestion), false)
	}
}

func (v *votes) add(byRows, byQuestions match, reversed bool) {
	v.learners++
	v.rows += byRows.size
	if byRows.size > 0 && byRows.isWhole() {
		v.whole++
	}
	if byRows.isLong() {
		v.long++
	}
	if reversed {
		v.earlier++
	}
	if byQuestions.size > byRows.size && byQuestions.isWhole() && byQuestions.isLong() {
		v.retakes++
	}
}

func (o *overlaps) drops(v votes) bool { return v.isSure() || o.dropsDoubtful && v.isLikely() }

func (o *overlaps) dropsPasted() bool { return o.dropsDoubtful && o.pasted.isLikely() }

// found reports whether any rows are taken for an overlap.
func (o *overlaps) found() bool { return o.dropsPasted() || slices.ContainsFunc(o.votes, o.drops) }

// inDoubt reports whether some rows that are kept could well be an overlap.
func (o *overlaps) inDoubt() bool {
	return !o.dropsDoubtful &&
		(o.pasted.isLikely() || slices.ContainsFunc(o.votes, func(v votes) bool { return v.isLikely() && !v.isSure() }))
}

// remove returns a learner's rows with each overlap once, and tells merged of the others.
func (o *overlaps) remove(steps []step, merged func(row, into int32)) (history []step) {
	for export, rows := range o.byExport(steps) {
		v := o.votes[export]
		switch {
		case history == nil:
			history = rows
		case !o.drops(v):
			history = append(history, rows...)
		case 2*v.earlier > v.long:
			m, _ := bestMatch(rows, history)
			history = m.joined(merged)
		default:
			m, _ := bestMatch(history, rows)
			history = m.joined(merged)
		}
	}
	for more := o.dropsPasted(); more; {
		m := repeatedStart(history, sameRow)
		history, more = m.joined(merged), m.isLong()
	}
	return history
}
