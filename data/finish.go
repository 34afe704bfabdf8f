package data

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"runtime/debug"
	"slices"
	"strings"
)

// paperMinimum is the fewest rows that a learner needs under the paper protocol.
const paperMinimum = 5

// finish turns the collected rows into histories.
func (c *collector) finish() (*Log, error) {
	// A file of answers whose columns went unrecognised must not pass for a table of questions.
	if c.questionsLayout != nil && (c.layout == nil || c.layout.has(skillRole)) {
		return nil, fmt.Errorf("%s: no column for the learner or the outcome, and no other file needs its items' skills; "+
			"name yours with --columns user=NAME,correct=NAME", c.questionsFile)
	}
	if c.layout == nil {
		return nil, errors.New("the files hold no answers, only tables of questions")
	}
	everyFile := place{file: &inputFile{name: strings.Join(c.files, ", ")}}
	if c.layout.noSkillColumn != nil && c.questionsLayout == nil {
		return nil, everyFile.wrap(c.layout.noSkillColumn)
	}
	if c.outcome.length == 0 {
		return nil, everyFile.wrap(c.noAnswers())
	}
	if !c.clock.present() {
		c.clock = clock{}
	} else if err := c.clock.resolve(); err != nil {
		return nil, err
	}
	if len(c.items.names) == 0 {
		c.item = column[int32]{}
	}
	l := &Log{Protocol: c.options.Protocol}
	rows, err := c.arrange(l)
	if err == nil && len(rows) == 0 {
		err = c.noAnswers()
	}
	if err != nil {
		return nil, everyFile.wrap(err)
	}
	c.gather(l, rows)
	l.Learners = pick(c.users.names, c.keptLearners)
	l.Fold = c.folds()
	c.describe(l)
	return l, nil
}

func (c *collector) noAnswers() error {
	if c.summary.Rows == 0 {
		return errors.New("no answers, so nothing to train on: there are no rows under the header")
	}
	return fmt.Errorf("no answers, so nothing to train on: every row is left out (%s)", listCounts(c.summary.LeftOut))
}

// skillTable gives a row's set of skills: from its own cell, or else from its item.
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

func (c *collector) splitSkills() (t skillTable, err error) {
	t.skillSets = newSkillSets()
	trained, hasSkills := c.options.trained(), len(c.skillCells.names)+len(c.questionSkills) > 0
	switch {
	case !hasSkills && c.item.length == 0:
		return t, errors.New("no row has a skill or an item")
	case c.item.length > 0 && (trained.ItemsAsSkills || !hasSkills && trained.Skills == 0):
		c.summary.ItemsAsSkills, c.skillCell = true, column[int32]{}
		t.byItem, err = t.ofCells(c.items.names, func(item string) []string { return []string{item} })
		return t, err
	case !c.layout.has(skillRole) && c.questionsLayout == nil:
		return t, errors.New("the model was trained with skills, and there is no column for them: " +
			"name it with --columns skill=NAME, or add the file of questions")
	}
	var itemCells []string
	if c.questionsLayout != nil {
		for _, item := range c.items.names {
			itemCells = append(itemCells, c.questionSkills[item])
		}
	}
	separator := c.separator()
	split := func(cell string) []string { return splitCell(cell, separator) }
	if t.byCell, err = t.ofCells(c.skillCells.names, split); err != nil {
		return t, err
	}
	for cell, name := range c.cellNames {
		if set := t.byCell[cell]; name != "" && set != None && len(t.sets[set]) == 1 {
			c.summary.nameSkill(t.skills.names[t.sets[set][0]], name)
		}
	}
	t.byItem, err = t.ofCells(itemCells, split)
	return t, err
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

// separator decides what stands between the skills of a cell, and notes it in the summary.
func (c *collector) separator() string {
	trained, f := c.options.trained(), c.layout.format
	separator := cmp.Or(f.separator, trained.Spelling.SkillSeparator)
	if trained.Format == f.name {
		separator = trained.Spelling.SkillSeparator
	}
	separator = cmp.Or(c.options.Spelling.SkillSeparator, separator)
	if separator == "" {
		cells := slices.Clip(c.skillCells.names)
		for _, cell := range c.questionSkills {
			cells = append(cells, cell)
		}
		var doubt string
		if separator, doubt = inferSeparator(cells); doubt != "" {
			c.summary.Notes = append(c.summary.Notes, doubt)
		}
	}
	c.summary.Spelling.SkillSeparator = separator
	return separator
}

// arrange sorts and merges each learner's rows. It fills in the log's Start and skills, and returns
// the row that each answer came from.
func (c *collector) arrange(l *Log) ([]int32, error) {
	skills, err := c.splitSkills()
	if err != nil {
		return nil, err
	}
	orderName := plainName(c.layout.name(orderRole))
	m := merger{
		sets: skills.skillSets, latest: make([]int32, (len(c.items.names)+1)*(int(Unanswered)+1)),
		fineTimes: c.clock.tellsAttemptsApart(), orderIsID: strings.HasSuffix(orderName, "id") || orderName == "actionnum",
	}
	firstTime := earliest(&c.clock.times)
	unread := c.rowsByLearner()
	rows := unread[:0]
	l.Start, l.SkillSet = []int32{0}, make([]int32, 0, len(unread))
	var steps []step
	descents := 0
	for learner, info := range c.learners {
		steps, unread = c.loadSteps(steps[:0], unread[:info.rows], skills), unread[info.rows:]
		if l.Protocol == Paper && len(steps) < paperMinimum {
			c.summary.LeftOut[ShortHistory] += len(steps)
			continue
		}
		if n := sortSteps(steps, firstTime); n > 0 {
			descents += n
			c.summary.LearnersSorted++
		}
		if l.Protocol == Answers {
			if steps, err = m.merge(steps); err != nil {
				return nil, err
			}
		}
		for _, s := range steps {
			rows, l.SkillSet = append(rows, s.row), append(l.SkillSet, s.set)
			if !s.hasTime && c.clock.times.length > 0 {
				c.summary.WithoutTime++
				*c.clock.times.at(int(s.row)) = s.time
			}
		}
		l.Start, c.keptLearners = append(l.Start, int32(len(rows))), append(c.keptLearners, int32(learner))
	}
	skills.store(l)
	c.summary.countMerges(m)
	// Without skills, only a fine time or an id tells an answer's rows from further attempts.
	c.rowsUnclear = c.summary.ItemsAsSkills && !m.fineTimes && (!m.orderIsID || !c.hasOrder)
	return rows, c.checkNotDurations(descents)
}

// checkNotDurations refuses to sort by a column called "time" whose small numbers jump up and down:
// that is more often how long an answer took than when it was given.
func (c *collector) checkNotDurations(descents int) error {
	const enoughPairs, longestDuration = 20, 1e6
	_, asked := c.options.Columns[timeRole.String()]
	pairs := c.outcome.length - len(c.learners)
	if !asked && c.clock.unitAssumed && plainName(c.layout.name(timeRole)) == "time" && c.clock.greatest.value < longestDuration &&
		pairs >= enoughPairs && 4*descents > pairs && 4*descents < 3*pairs {
		return fmt.Errorf("the column %s could hold durations, not times: give --columns time=none if it does, "+
			"or --columns time=%s to sort by it", quote(c.layout.name(timeRole)), c.layout.name(timeRole))
	}
	return nil
}

// rowsByLearner is a counting sort, so each learner's rows stay in input order.
func (c *collector) rowsByLearner() []int32 {
	next, total := make([]int32, len(c.learners)), int32(0)
	for learner, info := range c.learners {
		next[learner] = total
		total += info.rows
	}
	rows := make([]int32, total)
	for row := range total {
		learner := *c.user.at(int(row))
		rows[next[learner]] = row
		next[learner]++
	}
	release(&c.user)
	return rows
}

// loadSteps fetches a learner's rows. They may lie anywhere, and a short loop for each column lets
// the processor wait for many of them at once.
func (c *collector) loadSteps(steps []step, rows []int32, skills skillTable) []step {
	steps = slices.Grow(steps, len(rows))[:len(rows)]
	for i, row := range rows {
		steps[i].row, steps[i].outcome = row, *c.outcome.at(int(row))
	}
	for i, row := range rows {
		steps[i].item, steps[i].set = c.item.get(row, None), c.skillCell.get(row, None)
	}
	for i, row := range rows {
		steps[i].time, steps[i].order = c.clock.times.get(row, noTime), c.order.get(row, noOrder)
	}
	for i := range steps {
		s := &steps[i]
		s.set, s.hasTime, s.hasOrder = skills.of(s.set, s.item), isKnown(s.time), s.order != noOrder
	}
	return steps
}

// gather moves the other columns into the log one at a time, so that only one is held twice.
func (c *collector) gather(l *Log, rows []int32) {
	collected := c.outcome.length
	release(&c.order)
	release(&c.skillCell)
	l.Outcome = take(&c.outcome, rows, func(o Outcome) Outcome { return o })
	l.Item = take(&c.item, rows, func(item int32) int32 { return item })
	l.Items = pick(c.items.names, renumber(l.Item, len(c.items.names)))
	l.Time = take(&c.clock.times, rows, func(t float64) int64 { return int64(t) })
	l.Order = ranks(rows, collected)
}

// take empties a column into a slice of the given rows, or returns nil if the log lacks it.
func take[From, To any](from *column[From], rows []int32, convert func(From) To) []To {
	if from.length == 0 {
		return nil
	}
	to := make([]To, len(rows))
	for i, row := range rows {
		to[i] = convert(*from.at(int(row)))
	}
	release(from)
	return to
}

// release frees a large column now. Left to itself the collector would wait for the heap to double.
func release[T any](c *column[T]) {
	large := c.length > 1<<22
	if *c = (column[T]{}); large {
		debug.FreeOSMemory()
	}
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
func (c *collector) folds() []uint8 {
	if !c.layout.has(foldRole) || c.published {
		return nil
	}
	written := map[int8]bool{}
	for _, info := range c.learners {
		written[info.fold] = true
	}
	delete(written, -1)
	// pyKT counts from 0. Beside a fold 5, a 0 marks a learner who is never tested.
	var shift int8
	if written[0] && !written[Folds] {
		shift = 1
	}
	if len(written) < len(partNames) && c.foldFault == "" {
		c.foldFault = "it has fewer than three folds"
	}
	if c.foldFault != "" {
		if c.options.Trained == nil {
			c.summary.Notes = append(c.summary.Notes, "the fold column is not used and folds are drawn from the seed: "+c.foldFault)
		}
		return nil
	}
	folds := make([]uint8, len(c.keptLearners))
	for i, learner := range c.keptLearners {
		folds[i] = uint8(max(c.learners[learner].fold+shift, 0))
	}
	return folds
}
