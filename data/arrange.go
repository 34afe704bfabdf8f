package data

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/chunked"
)

// paperMinimum is the fewest rows that a learner needs under the paper protocol.
const paperMinimum = 5

// finish turns the collected rows into histories.
func (b *Builder) finish() (*Log, error) {
	b.summary.Rows, b.summary.LeftOut = b.found.Rows, b.found.LeftOut
	l := &Log{Protocol: b.summary.Protocol, IsExport: b.survey.IsExport, Remarks: b.found.Remarks}
	if b.options.KeepAnswerIDs && b.summary.Rows == 0 {
		return l, nil // a quiet day's log, or a store that holds only deletions
	}
	rows, err := b.arrange(l)
	if err == nil && len(rows) == 0 {
		err = b.noAnswers()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.survey.Source, err)
	}
	b.traceOrigins(l, rows)
	b.gather(l, rows)
	l.Learners = pick(b.users.names, b.keptLearners)
	l.written.learners, l.written.items = b.users.written, b.items.written
	if site := b.survey.Schema.HomeSite; site != "" {
		for i, id := range l.Learners {
			l.Learners[i] = strings.TrimPrefix(id, site+read.SiteEnd)
		}
	}
	l.Fold = b.folds()
	b.describe(l)
	return l, nil
}

func (b *Builder) noAnswers() error {
	if b.summary.Rows == 0 {
		return errors.New("no answers, so nothing to train on: there are no rows")
	}
	return fmt.Errorf("no answers, so nothing to train on: every row is left out (%s)", listCounts(b.summary.LeftOut))
}

// arrange sorts and merges each learner's rows. It fills in the log's Start and skills, and returns
// the row that each answer came from.
func (b *Builder) arrange(l *Log) ([]int32, error) {
	if b.outcome.Len() == 0 {
		return nil, nil
	}
	skills, err := b.splitSkills()
	if err != nil {
		return nil, err
	}
	if b.options.MapRows || b.options.KeepAnswerIDs {
		b.origins.into = nones(b.outcome.Len())
		b.origins.byID = b.options.KeepAnswerIDs && (b.hasColumn(read.AnswerID) || b.survey.IsExport)
	}
	m, byLearner := b.newMerger(skills.skillSets), b.rowsByLearner()
	firstTime := b.found.Clock.Earliest() // stands in for a learner who has none
	copies := b.findCopies(m, func(every int) iter.Seq2[int, []step] {
		return b.histories(byLearner, skills, every)
	}, firstTime)

	rows, descents := byLearner[:0], 0
	l.Start, l.SkillSet = []int32{0}, make([]int32, 0, len(byLearner))
	for learner, steps := range b.histories(byLearner, skills, 1) {
		if l.Protocol == Paper && len(steps) < paperMinimum && !b.origins.byID {
			b.summary.LeftOut[ShortHistory] += len(steps)
			continue
		}
		steps = copies.withoutOverlaps(steps, m.duplicate)
		if n := sortSteps(steps, firstTime); n > 0 {
			descents += n
			b.summary.LearnersSorted++
		}
		steps = copies.thin(steps, m.duplicate)
		if l.Protocol == Answers {
			if steps, err = m.merge(steps); err != nil {
				return nil, err
			}
		}
		for _, s := range steps {
			rows = append(rows, s.row)
			l.SkillSet = append(l.SkillSet, s.set)
			if times := &b.found.Clock.Times; !s.hasTime && times.Len() > 0 {
				b.summary.WithoutTime++
				*times.At(int(s.row)) = s.time
			}
		}
		l.Start = append(l.Start, int32(len(rows)))
		b.keptLearners = append(b.keptLearners, int32(learner))
	}
	skills.store(l)
	if b.hasColumn(read.Continues) { // the file itself says that they are further attempts
		m.unmerged = 0
	}
	b.summary.countMerges(m)
	if len(b.found.Voided) > 0 {
		b.summary.LeftOut[read.Voided] = len(b.found.Voided)
	}
	// Without skills, only a fine time or an id tells an answer's rows from further attempts.
	b.rowsUnclear = (b.summary.ItemsAsSkills || len(b.skillCells.names) == 0) && !m.fineTimes && !m.orderIsID &&
		!b.survey.Wide
	const enoughPairs = 20
	if pairs := b.outcome.Len() - len(b.learners); pairs >= enoughPairs && 4*descents > pairs && 4*descents < 3*pairs {
		err = b.survey.IfUnsorted
	}
	return rows, cmp.Or(err, copies.doubt())
}

func (b *Builder) hasColumn(r read.Role) bool {
	name := b.survey.Schema.Columns[r.String()]
	return name != "" && name != read.None
}

// histories yields one learner in every so many, with their rows in input order. The rows last until the next.
func (b *Builder) histories(byLearner []int32, skills skillTable, every int) iter.Seq2[int, []step] {
	return func(yield func(int, []step) bool) {
		var steps []step
		unread := byLearner
		for learner, info := range b.learners {
			rows := unread[:info.rows]
			unread = unread[info.rows:]
			if learner%every != 0 {
				continue
			}
			steps = b.loadSteps(steps[:0], rows, skills)
			if len(steps) > 0 && !yield(learner, steps) {
				return
			}
		}
	}
}

// rowsByLearner is a counting sort, so each learner's rows stay in input order.
func (b *Builder) rowsByLearner() []int32 {
	next, total := make([]int32, len(b.learners)), int32(0)
	for learner, info := range b.learners {
		next[learner] = total
		total += info.rows
	}
	rows := make([]int32, total)
	for row := range total {
		learner := *b.user.At(int(row))
		rows[next[learner]] = row
		next[learner]++
	}
	b.user.Release()
	return rows
}

// loadSteps fetches a learner's rows. They may lie anywhere, and a short loop for each column lets
// the processor wait for many of them at once.
func (b *Builder) loadSteps(steps []step, rows []int32, skills skillTable) []step {
	steps = slices.Grow(steps, len(rows))[:len(rows)]
	for i, row := range rows {
		steps[i].row, steps[i].outcome = row, *b.outcome.At(int(row))
	}
	for i, row := range rows {
		steps[i].item, steps[i].set = b.item.Get(row, None), b.skillCell.Get(row, None)
	}
	for i, row := range rows {
		steps[i].time, steps[i].order = b.found.Clock.Times.Get(row, read.NoTime), b.found.Orders.Get(row, read.NoOrder)
	}
	for i := range steps {
		s := &steps[i]
		s.set, s.hasTime, s.hasOrder = skills.of(s.set, s.item), read.IsKnown(s.time), s.order != read.NoOrder
	}
	if voided := b.found.Voided; len(voided) > 0 {
		steps = slices.DeleteFunc(steps, func(s step) bool {
			_, found := slices.BinarySearch(voided, s.row)
			return found
		})
	}
	return steps
}

// gather moves the other columns into the log one at a time, so that only one is held twice.
func (b *Builder) gather(l *Log, rows []int32) {
	collected := b.outcome.Len()
	b.found.Orders.Release()
	b.skillCell.Release()
	l.Outcome = take(&b.outcome, rows, func(o Outcome) Outcome { return o })
	l.Item = take(&b.item, rows, func(item int32) int32 { return item })
	l.Items = pick(b.items.names, renumber(l.Item, len(b.items.names)))
	l.Time = take(&b.found.Clock.Times, rows, func(t float64) int64 { return int64(t) })
	l.Order = ranks(rows, collected)
}

// take empties a column into a slice of the given rows, or returns nil if the log lacks it.
func take[From, To any](from *chunked.List[From], rows []int32, convert func(From) To) []To {
	if from.Len() == 0 {
		return nil
	}
	to := make([]To, len(rows))
	for i, row := range rows {
		to[i] = convert(*from.At(int(row)))
	}
	from.Release()
	return to
}

// ranks replaces distinct rows below a bound with their ranks, in place.
func ranks(rows []int32, bound int) []int32 {
	if len(rows) == bound {
		return rows
	}
	present, before := make([]uint64, bound/64+1), make([]int32, bound/64+1)
	for _, row := range rows {
		present[row/64] |= 1 << (row % 64)
	}
	for i := 1; i < len(present); i++ {
		before[i] = before[i-1] + int32(bits.OnesCount64(present[i-1]))
	}
	for i, row := range rows {
		rows[i] = before[row/64] + int32(bits.OnesCount64(present[row/64]&(1<<(row%64)-1)))
	}
	return rows
}
