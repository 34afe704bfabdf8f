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
	// earlier have this export's rows first, and beyondDoubt need no other learner's word.
	whole, long, earlier, beyondDoubt int
	// retakes have the same questions on both sides, with other results.
	retakes int
	// broken have nearly all of one side in the other, but not as one run.
	broken int
	// inOrder counts the rows that match, by outcome, and mostRows those that could.
	mostRows int
	inOrder  byOutcome
	// Taken in any order, the shorter sides have so many rows. Of those whose questions the longer have too, some
	// agree in outcome and some differ.
	shorter, differing int
	agreeing           byOutcome
}

type byOutcome [Unanswered + 1]int

func (b byOutcome) all() int { return b[Wrong] + b[Right] }

// rarer counts the outcome that would not agree by chance, as the right answers to an easy quiz do.
func (b byOutcome) rarer() int { return min(b[Wrong], b[Right]) }

const enoughRare = 4

func (v votes) isRetake() bool { return 10*v.retakes > v.long }

func (v votes) isSure() bool {
	allWhole := 20*v.whole >= 19*v.learners && v.inOrder.all() >= 2*v.learners
	return v.inOrder.rarer() >= enoughRare && !v.isRetake() && (allWhole || 10*v.long >= 3*v.learners)
}

func (v votes) isLikely() bool {
	many := v.long >= 3 && 20*v.long >= v.learners && 10*v.inOrder.all() >= v.mostRows
	return v.isSure() || many && v.inOrder.rarer() >= enoughRare && !v.isRetake()
}

// isShuffled is true of an export that largely repeats another, but was sorted, filtered or corrected.
func (v votes) isShuffled() bool {
	if v.isSure() {
		return v.broken > 0
	}
	paired := v.agreeing.all() + v.differing
	return 2*paired >= v.shorter && 10*v.inOrder.all() < 9*paired &&
		v.agreeing.rarer() >= max(4*v.differing, 2*enoughRare)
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

// enoughVoters keeps the cost of deciding apart from the number of learners.
const enoughVoters = 50

// poll takes the votes of a learner, whose rows are in input order. One who is sampled always votes, on pasting too.
func (o *overlaps) poll(steps []step, sampled bool) {
	var history []step
	for export, rows := range o.byExport(steps) {
		if history == nil || !sampled && o.votes[export].learners >= enoughVoters {
			history = append(history, rows...)
			continue
		}
		m, reversed := bestMatch(history, rows)
		o.votes[export].add(m, align(history, rows, sameQuestion), reversed)
		o.votes[export].addInAnyOrder(history, rows, m.size)
		if m.isLong() || m.isWhole() {
			history = m.joined(func(_, _ int32) {})
		} else {
			history = append(history, rows...)
		}
	}
	if sampled && len(history) >= 2*longMatch {
		o.pasted.addRepeat(repeatIn(history, sameRow), repeatIn(history, sameQuestion))
	}
}

// addRepeat passes over a run that goes round and round, which is a drill. After an export, something new follows.
func (v *votes) addRepeat(byRows, byQuestions match) {
	rest := byRows.second[min(byRows.size, len(byRows.second)):]
	goesOn := len(rest) > 0 && align(rest, byRows.second, sameRow).size == len(rest)
	v.learners++
	switch {
	case byQuestions.size > byRows.size && byQuestions.isLong():
		v.retakes++
	case byRows.size >= longMatch && byRows.isLong() && !goesOn:
		v.long++
		byRows.count(&v.inOrder)
	}
}

// addInAnyOrder leaves out questions that recur within an export, since those would in the next too.
func (v *votes) addInAnyOrder(history, rows []step, inOrder int) {
	longer := slices.MaxFunc([][]step{history, rows}, func(a, b []step) int { return len(a) - len(b) })
	const mostUneven = 20 // a day's few rows would be found in a year's by chance
	if longer[0].item == None || len(longer) > mostUneven*min(len(history), len(rows)) {
		return
	}
	questions := map[[2]int32]bool{}
	for _, s := range longer {
		questions[s.question()] = true
	}
	if 3*len(questions) < len(longer) {
		return
	}
	shorter, before := min(len(history), len(rows)), v.agreeing.all()
	v.shorter += shorter
	inAnyOrder(history, rows, func(row, with *step) {
		if row.outcome == with.outcome {
			v.agreeing[row.outcome]++
		} else {
			v.differing++
		}
	})
	agreeing := v.agreeing.all() - before
	if agreeing >= 3*longMatch && 10*agreeing >= 9*shorter && 2*inOrder < agreeing {
		v.broken++
	}
}

func (v *votes) add(byRows, byQuestions match, reversed bool) {
	v.learners++
	v.mostRows += min(len(byRows.first), len(byRows.second))
	byRows.count(&v.inOrder)
	if byRows.size > 0 && byRows.isWhole() {
		v.whole++
	}
	if byRows.isLong() {
		v.long++
	}
	if reversed {
		v.earlier++
	}
	if byRows.isBeyondDoubt() {
		v.beyondDoubt++
	}
	if byQuestions.size > byRows.size && byQuestions.isWhole() && byQuestions.isLong() {
		v.retakes++
	}
}

func (o *overlaps) drops(v votes) bool { return v.isSure() || o.dropsDoubtful && v.isLikely() }

func (o *overlaps) dropsPasted() bool { return o.dropsDoubtful && o.pasted.isLikely() }

func (o *overlaps) removesFrom(v votes) bool {
	return o.drops(v) || o.dropsDoubtful && v.isShuffled() || v.beyondDoubt > 0 && !v.isRetake()
}

// found reports whether any rows are taken for an overlap.
func (o *overlaps) found() bool {
	return o.dropsPasted() || slices.ContainsFunc(o.votes, o.removesFrom)
}

// inDoubt reports whether some rows could well be an overlap, but are not surely one.
func (o *overlaps) inDoubt() bool {
	unsure := func(v votes) bool { return v.isShuffled() || v.isLikely() && !v.isSure() }
	return o.pasted.isLikely() || slices.ContainsFunc(o.votes, unsure)
}

// remove returns a learner's rows with each overlap once, and tells merged of the others.
func (o *overlaps) remove(steps []step, merged func(row, into int32)) (history []step) {
	for export, rows := range o.byExport(steps) {
		v := o.votes[export]
		if history == nil || !o.removesFrom(v) {
			history = append(history, rows...)
			continue
		}
		first, second := history, rows
		if 2*v.earlier > v.long {
			first, second = rows, history
		}
		m, _ := bestMatch(first, second)
		switch {
		case o.dropsDoubtful && v.isShuffled():
			history = inAnyOrder(history, rows, func(row, with *step) { merged(row.row, with.row) })
		case o.drops(v), m.isBeyondDoubt() && !v.isRetake():
			history = m.joined(merged)
		default:
			history = append(history, rows...)
		}
	}
	for more := o.dropsPasted(); more; {
		m := repeatIn(history, sameRow)
		history, more = m.joined(merged), m.isLong()
	}
	return history
}
