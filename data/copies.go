package data

import (
	"iter"
	"slices"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/option"
)

// copyFinder finds rows that stand twice in a log whose times cannot show it. Left in, each copy tells the
// model its own outcome. A retry looks the same as a copy, so only the whole log can tell: learners do not
// retry everything, once, with the same result. A nil one finds none.
type copyFinder struct {
	overlaps
	removesOverlaps bool
	// dropsRuns takes for copies all equal rows that stand side by side.
	dropsRuns bool

	// enough is how many distinct rows cannot all be doubled by chance. Rows with no item repeat more.
	enough   int
	hasItems bool
	// namesItems says that rows have both items and skills, so that a right answer has no reason to recur.
	namesItems bool
	// copies is how often every row of the log stands.
	copies int
	// tooShort says that every row stands twice, but that there are not enough.
	tooShort bool

	runs, rightRuns          runLengths
	rows, inDoubledHistories int
}

// runLengths counts runs of equal rows.
type runLengths struct{ single, even, odd int }

func (r *runLengths) add(length int) {
	switch {
	case length == 1:
		r.single++
	case length%2 == 0:
		r.even++
	default:
		r.odd++
	}
}

// areRetries goes by runs of three. Where learners retry, those are about as common beside runs of two as those
// are beside single rows. Copies make none.
func (r runLengths) areRetries() bool { return r.odd >= 2 && 20*r.odd >= r.even }

func (r runLengths) evenShare() float64 {
	return float64(r.even) / float64(max(r.single+r.even+r.odd, 1))
}

// likeness is all that a row says.
type likeness struct {
	time      float64
	order     int64
	item, set int32
	outcome   Outcome
}

func (s *step) likeness() likeness { return likeness{s.time, s.order, s.item, s.set, s.outcome} }

// findCopies looks through the histories, of which it may take one in every so many.
func (b *Builder) findCopies(m *merger, histories func(every int) iter.Seq2[int, []step],
	firstTime float64) *copyFinder {
	rules, hasItems := &b.survey.Schema.Rules, b.item.Len() > 0
	tellsRowsApart := m.fineTimes && hasItems || m.orderIsID || b.origins.byID
	if tellsRowsApart || b.summary.Protocol != Answers || rules.Duplicates == read.KeepDuplicates {
		return nil
	}
	if b.survey.IsExport && len(b.partStarts) == 1 {
		// A store holds no copies, so only the rule of a live learner applies.
		return &copyFinder{copies: 1, hasItems: hasItems, overlaps: overlaps{dropsDoubtful: true},
			dropsRuns: rules.Duplicates == read.DropDuplicates && !rules.KeepsRetries && hasItems}
	}
	c := &copyFinder{enough: 20, hasItems: hasItems, namesItems: hasItems && !b.summary.ItemsAsSkills}
	if hasItems {
		c.enough = 8
	}
	c.overlaps = overlaps{starts: b.partStarts, votes: make([]votes, len(b.partStarts)),
		dropsDoubtful: rules.Duplicates == read.DropDuplicates}
	const rowsToSample = 20_000
	stride, every := max(1, min(b.outcome.Len()/rowsToSample, len(b.learners)/(enoughVoters/2))), 1
	if len(b.partStarts) == 1 {
		every = stride
	}
	for learner, steps := range histories(every) {
		c.poll(steps, learner%stride == 0)
	}
	c.removesOverlaps = c.found()

	sorted := func(yield func([]step) bool) {
		for _, steps := range histories(1) {
			steps = c.withoutOverlaps(steps, func(_, _ int32) {})
			sortSteps(steps, firstTime)
			if !yield(steps) {
				return
			}
		}
	}
	told := b.options.Rules.Duplicates != ""
	c.countCopies(sorted, told)
	if told && c.copies == 1 {
		for steps := range sorted {
			c.count(steps)
		}
		rules.KeepsRetries = !c.runsAreInDoubt() && (c.removesOverlaps || c.runs.areRetries())
	}
	c.dropsRuns = c.dropsDoubtful && !rules.KeepsRetries
	return c
}

// countCopies goes on for as long as all rows stand several times. Too few rows, or only one outcome, show nothing,
// unless it is told to drop copies.
func (c *copyFinder) countCopies(histories iter.Seq[[]step], told bool) {
	distinct, outcomes := 0, byOutcome{}
	for steps := range histories {
		c.copies = gcd(c.copies, copiesIn(steps))
		if c.copies == 1 {
			return
		}
		for row := range countLike(steps) {
			distinct++
			outcomes[row.outcome]++
		}
	}
	if (distinct < c.enough || outcomes.rarer() == 0) && !told {
		c.copies, c.tooShort = 1, distinct >= c.enough/2
	}
}

func (c *copyFinder) withoutOverlaps(steps []step, merged func(row, into int32)) []step {
	if c == nil || !c.removesOverlaps {
		return steps
	}
	return c.remove(steps, merged)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func countLike(steps []step) map[likeness]int {
	counts := map[likeness]int{}
	for i := range steps {
		counts[steps[i].likeness()]++
	}
	return counts
}

// copiesIn is the greatest number that divides how often each row stands.
func copiesIn(steps []step) int {
	copies := len(steps)
	// A few rows settle nearly every real history, with no map.
	for i := 0; i < min(len(steps), 4) && copies > 1; i++ {
		row, count := steps[i*(len(steps)-1)/3].likeness(), 0
		for j := range steps {
			if steps[j].likeness() == row {
				count++
			}
		}
		copies = gcd(copies, count)
	}
	if copies > 1 {
		for _, count := range countLike(steps) {
			copies = gcd(copies, count)
		}
	}
	return copies
}

// runsOf yields the runs of equal rows.
func runsOf(steps []step) iter.Seq[[]step] {
	return func(yield func([]step) bool) {
		for start, end := 0, 1; start < len(steps); end++ {
			if end == len(steps) || steps[end].item != steps[start].item ||
				steps[end].likeness() != steps[start].likeness() {
				if !yield(steps[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// copiesOf is how often every row of a history stands, if that is more than chance.
func (c *copyFinder) copiesOf(steps []step) int {
	if c.copies == 1 && c.enough > 0 && len(steps) >= 2*c.enough {
		if own := copiesIn(steps); own > 1 && len(countLike(steps)) >= c.enough {
			return own
		}
	}
	return c.copies
}

// count notes how a sorted history repeats its rows.
func (c *copyFinder) count(steps []step) {
	c.rows += len(steps)
	if c.copiesOf(steps) > 1 {
		c.inDoubledHistories += len(steps)
	}
	for run := range runsOf(steps) {
		c.runs.add(len(run))
		if run[0].outcome == Right {
			c.rightRuns.add(len(run))
		}
	}
}

// thin returns a sorted history less its copies, and tells merged of each.
func (c *copyFinder) thin(steps []step, merged func(row, into int32)) []step {
	if c == nil {
		return steps
	}
	if c.copies == 1 && !c.dropsDoubtful {
		c.count(steps)
		return steps
	}
	if c.copies == 1 && !c.dropsRuns {
		return steps
	}
	copies := c.copiesOf(steps)
	kept, sideBySide := steps[:0], true
	for run := range runsOf(steps) {
		sideBySide = sideBySide && len(run)%copies == 0
	}
	if !sideBySide {
		return thinRepeatedWhole(steps, copies, merged)
	}
	for run := range runsOf(steps) {
		size := copies
		if copies == 1 && c.hasItems {
			size = len(run)
		} else if copies == 1 {
			size = 2
		}
		for same := range slices.Chunk(run, size) {
			for _, copied := range same[1:] {
				merged(copied.row, same[0].row)
			}
			kept = append(kept, same[0])
		}
	}
	return kept
}

// thinRepeatedWhole keeps the first copy of a history that was written out again.
func thinRepeatedWhole(steps []step, copies int, merged func(row, into int32)) []step {
	counts, met, kept := countLike(steps), map[likeness][]int32{}, steps[:0]
	for _, s := range steps {
		like := s.likeness()
		if before, originals := met[like], counts[like]/copies; len(before) < originals {
			kept = append(kept, s)
		} else {
			merged(s.row, before[len(before)%originals])
		}
		met[like] = append(met[like], s.row)
	}
	return kept
}

// runsAreInDoubt is true of a log that is too short to tell, or doubled only in part.
func (c *copyFinder) runsAreInDoubt() bool {
	right := c.rightRuns
	return c.tooShort || 10*c.inDoubledHistories > c.rows && !c.pasted.isRetake() ||
		c.runs.even >= c.enough && c.runs.evenShare() >= 0.85 ||
		c.namesItems && right.even >= 30 && right.evenShare() >= 0.1 && !right.areRetries()
}

// doubt refuses a log whose repeated rows have two readings, unless one was chosen.
func (c *copyFinder) doubt() error {
	if c == nil || c.copies > 1 || c.dropsDoubtful || !c.inDoubt() && !c.runsAreInDoubt() {
		return nil
	}
	return option.Errorf("many rows stand twice, and no time or id shows whether they are copies, which would " +
		"inflate every figure, or further attempts: give {Duplicates} drop or {Duplicates} keep")
}
