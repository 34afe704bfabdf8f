package data

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"cldkt-gpu/data/internal/format"
	"cldkt-gpu/internal/chunked"
)

// paperMinimum is the fewest rows that a learner needs under the paper protocol.
const paperMinimum = 5

// finish turns the collected rows into histories.
func (b *Builder) finish() (*Log, error) {
	b.summary.Rows, b.summary.LeftOut = b.cells.Rows, b.cells.LeftOut
	l := &Log{Protocol: b.summary.Protocol}
	rows, err := b.arrange(l)
	if err == nil && len(rows) == 0 {
		err = b.noAnswers()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.cells.Source, err)
	}
	b.traceOrigins(l, rows)
	b.gather(l, rows)
	l.Learners = pick(b.users.names, b.keptLearners)
	l.written.learners, l.written.items = b.users.written, b.items.written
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

// skillTable gives a row's set of skills: from its own cell or, where items are skills, from its item.
type skillTable struct {
	*skillSets
	byCell, byItem []int32
}

func (t skillTable) of(cell, item int32) int32 {
	switch {
	case cell != None:
		return t.byCell[cell]
	case item != None && t.byItem != nil:
		return t.byItem[item]
	}
	return None
}

func (b *Builder) splitSkills() (t skillTable, err error) {
	t.skillSets = newSkillSets(b.cells.IDs)
	trained, hasSkills := b.trained, len(b.skillCells.names) > 0
	switch {
	case !hasSkills && b.item.Len() == 0:
		return t, errors.New("no row has a skill or an item")
	case b.item.Len() > 0 && (trained.ItemsAsSkills || !hasSkills && trained.Skills == 0):
		b.summary.ItemsAsSkills = true
		b.skillCell.Release()
		t.byItem, err = t.ofCells(b.items.written.of(b.items.names), func(item string) []string { return []string{item} })
		return t, err
	}
	split := b.cells.SplitSkills(b.skillCells.names)
	if t.byCell, err = t.ofCells(b.skillCells.names, split); err != nil {
		return t, err
	}
	for cell, name := range b.cellNames {
		if set := t.byCell[cell]; name != "" && set != None && len(t.sets[set]) == 1 {
			b.summary.nameSkill(t.skills.names[t.sets[set][0]], name)
		}
	}
	for _, skill := range t.skills.names {
		if name, named := b.cells.SkillNames[ID(skill)]; named {
			b.summary.nameSkill(skill, name)
		}
	}
	return t, nil
}

func (t skillTable) ofCells(cells []string, split func(string) []string) (sets []int32, err error) {
	for _, cell := range cells {
		set, err := t.ofNames(split(cell))
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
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
		b.origins.byID = b.options.KeepAnswerIDs && b.cells.Columns["answer_id"] != "" && b.cells.Columns["answer_id"] != format.None
	}
	times := &b.cells.Times
	m := merger{
		sets: skills.skillSets, origins: &b.origins, latest: make([]int32, (len(b.items.names)+1)*(int(Unanswered)+1)),
		fineTimes: times.Len() > 0 && !b.cells.CoarseTimes && !b.trained.CoarseTimes, orderIsID: b.cells.OrderIsID,
	}
	firstTime := format.Earliest(times) // stands in for a learner who has none
	unread := b.rowsByLearner()
	rows := unread[:0]
	l.Start, l.SkillSet = []int32{0}, make([]int32, 0, len(unread))
	var steps []step
	var doubled *doubling
	if tellsRowsApart := m.fineTimes && b.item.Len() > 0 || m.orderIsID && b.cells.HasOrder || b.origins.byID; !tellsRowsApart &&
		l.Protocol == Answers && b.cells.Rules.Duplicates != format.KeepDuplicates {
		doubled = b.newDoubling(b.histories(unread, skills, firstTime))
	}
	descents := 0
	for learner, info := range b.learners {
		steps, unread = b.loadSteps(steps[:0], unread[:info.rows], skills), unread[info.rows:]
		if l.Protocol == Paper && len(steps) < paperMinimum && !b.origins.byID {
			b.summary.LeftOut[ShortHistory] += len(steps)
			continue
		}
		if n := sortSteps(steps, firstTime); n > 0 {
			descents += n
			b.summary.LearnersSorted++
		}
		if doubled != nil {
			steps = doubled.thin(steps, m.duplicate)
		}
		if l.Protocol == Answers {
			if steps, err = m.merge(steps); err != nil {
				return nil, err
			}
		}
		for _, s := range steps {
			rows, l.SkillSet = append(rows, s.row), append(l.SkillSet, s.set)
			if !s.hasTime && times.Len() > 0 {
				b.summary.WithoutTime++
				*times.At(int(s.row)) = s.time
			}
		}
		l.Start, b.keptLearners = append(l.Start, int32(len(rows))), append(b.keptLearners, int32(learner))
	}
	skills.store(l)
	b.summary.countMerges(m)
	// Without skills, only a fine time or an id tells an answer's rows from further attempts.
	b.rowsUnclear = b.summary.ItemsAsSkills && !m.fineTimes && (!m.orderIsID || !b.cells.HasOrder) && !b.cells.Wide
	const enoughPairs = 20
	if pairs := b.outcome.Len() - len(b.learners); pairs >= enoughPairs && 4*descents > pairs && 4*descents < 3*pairs {
		err = b.cells.IfUnsorted
	}
	if doubled != nil && err == nil {
		err = doubled.doubt()
	}
	return rows, err
}

// histories yields each learner's sorted rows.
func (b *Builder) histories(byLearner []int32, skills skillTable, firstTime float64) iter.Seq[[]step] {
	return func(yield func([]step) bool) {
		var steps []step
		for _, info := range b.learners {
			steps, byLearner = b.loadSteps(steps[:0], byLearner[:info.rows], skills), byLearner[info.rows:]
			if sortSteps(steps, firstTime); !yield(steps) {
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
		steps[i].time, steps[i].order = b.cells.Times.Get(row, format.NoTime), b.cells.Orders.Get(row, format.NoOrder)
	}
	for i := range steps {
		s := &steps[i]
		s.set, s.hasTime, s.hasOrder = skills.of(s.set, s.item), format.IsKnown(s.time), s.order != format.NoOrder
	}
	return steps
}

// gather moves the other columns into the log one at a time, so that only one is held twice.
func (b *Builder) gather(l *Log, rows []int32) {
	collected := b.outcome.Len()
	b.cells.Orders.Release()
	b.skillCell.Release()
	l.Outcome = take(&b.outcome, rows, func(o Outcome) Outcome { return o })
	l.Item = take(&b.item, rows, func(item int32) int32 { return item })
	l.Items = pick(b.items.names, renumber(l.Item, len(b.items.names)))
	l.Time = take(&b.cells.Times, rows, func(t float64) int64 { return int64(t) })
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

// folds returns the kept learners' folds, or nil if the file has none that can be used.
func (b *Builder) folds() []uint8 {
	if !b.cells.HasFolds {
		return nil
	}
	written := map[int8]bool{}
	for _, info := range b.learners {
		written[info.fold] = true
	}
	delete(written, -1)
	// pyKT counts from 0. Beside a fold 5, a 0 marks a learner who is never tested.
	var shift int8
	if written[0] && !written[Folds] {
		shift = 1
	}
	if len(written) < len(groupNames) && b.cells.FoldFault == "" {
		b.cells.FoldFault = "it has fewer than three folds"
	}
	if b.cells.FoldFault != "" {
		if b.options.Trained == nil {
			b.cells.Notes = append(b.cells.Notes, "the fold column is not used and folds are drawn from the seed: "+b.cells.FoldFault)
		}
		return nil
	}
	folds := make([]uint8, len(b.keptLearners))
	for i, learner := range b.keptLearners {
		folds[i] = uint8(max(b.learners[learner].fold+shift, 0))
	}
	return folds
}
