package data

import (
	"errors"
	"iter"
	"slices"

	"cldkt-gpu/data/internal/format"
)

// doubling finds rows that stand twice in a log whose times cannot show it. Left in, each copy tells the
// model its own outcome. A retry looks the same as a copy, so only the whole log can tell: learners do not
// retry everything, once, with the same result.
type doubling struct {
	choice string // Rules.Duplicates
	// enough is how many distinct rows cannot all be doubled by chance. Rows with no item repeat more.
	enough   int
	hasItems bool
	// namesItems says that rows have both items and skills, so that a right answer has no reason to recur.
	namesItems bool
	// copies is how often every row of the log stands.
	copies, distinct int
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

// newDoubling looks through the sorted histories for as long as all their rows stand several times.
func (b *Builder) newDoubling(histories iter.Seq[[]step]) *doubling {
	d := &doubling{choice: b.cells.Rules.Duplicates, enough: 20, hasItems: b.item.Len() > 0}
	if d.namesItems = d.hasItems && !b.summary.ItemsAsSkills; d.hasItems {
		d.enough = 8
	}
	for steps := range histories {
		if d.copies = gcd(d.copies, copiesIn(steps)); d.copies == 1 {
			return d
		}
		d.distinct += len(countLike(steps))
	}
	if d.distinct < d.enough && b.options.Rules.Duplicates == "" {
		d.copies, d.tooShort = 1, d.distinct >= d.enough/2
	}
	return d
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
			if end == len(steps) || steps[end].item != steps[start].item || steps[end].likeness() != steps[start].likeness() {
				if !yield(steps[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// thin returns a history less its copies, and tells merged of each.
func (d *doubling) thin(steps []step, merged func(row, into int32)) []step {
	copies := d.copies
	if copies == 1 && len(steps) >= 2*d.enough {
		if own := copiesIn(steps); own > 1 && len(countLike(steps)) >= d.enough {
			copies = own
			d.inDoubledHistories += len(steps)
		}
	}
	d.rows += len(steps)
	if d.copies == 1 && d.choice == "" {
		for run := range runsOf(steps) {
			if d.runs.add(len(run)); run[0].outcome == Right {
				d.rightRuns.add(len(run))
			}
		}
		return steps
	}
	kept, sideBySide := steps[:0], true
	for run := range runsOf(steps) {
		sideBySide = sideBySide && len(run)%copies == 0
	}
	if !sideBySide {
		return thinRepeatedWhole(steps, copies, merged)
	}
	for run := range runsOf(steps) {
		size := copies
		if copies == 1 && d.hasItems {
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

// doubt refuses a log that is too short to tell, or doubled only in part. Where learners retry, runs of
// three are about as common beside runs of two as those are beside single rows; copies make none.
func (d *doubling) doubt() error {
	right := d.rightRuns
	if d.copies == 1 && d.choice == "" && (d.tooShort ||
		10*d.inDoubledHistories > d.rows ||
		d.runs.even >= d.enough && d.runs.evenShare() >= 0.85 ||
		d.namesItems && right.even >= 30 && right.evenShare() >= 0.1 && 20*right.odd < right.even) {
		return errors.New("many rows stand twice, and no time or id shows whether they are copies, which would inflate every figure, " +
			"or further attempts: give --duplicates " + format.DropDuplicates + " or --duplicates " + format.KeepDuplicates)
	}
	return nil
}
