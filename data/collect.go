package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/source"
)

const noOrder = math.MinInt64

// collector gathers the rows of a log's files, in input order, as compact columns.
type collector struct {
	options   Options
	published bool  // the files are the parts of a split
	part      uint8 // of the file being read
	layout    *layout
	files     []string
	idPrefix  string

	users, items, skillCells vocabulary
	learners                 []learnerInfo
	keptLearners             []int32           // index in learners of each of the log's
	cellNames                []string          // the skill's name for each skill cell, where given
	questionSkills           map[string]string // skill cells by item, from tables of questions
	questionsFile            string
	questionsLayout          *layout

	user, item, skillCell column[int32]
	outcome               column[Outcome]
	order                 column[int64]
	hasOrder              bool
	clock                 clock
	grader                grader
	foldFault             string // why the fold column cannot be used

	summary     Summary
	rowsUnclear bool // which rows are one answer cannot be known
}

type learnerInfo struct {
	rows int32
	fold int8 // as written, or -1
	part uint8
}

func newCollector(o Options) (*collector, error) {
	o, err := o.checked()
	return &collector{
		options: o, clock: newClock(o), grader: newGrader(o), questionSkills: map[string]string{},
		users: newVocabulary("learners", MaxLearners), items: newVocabulary("items", MaxItems),
		skillCells: newVocabulary("skills or sets of skills", MaxSkills),
		summary:    Summary{Protocol: o.Protocol, Merged: map[Reason]int{}, LeftOut: map[Reason]int{}},
	}, err
}

// begin readies the collector for a file of answers.
func (c *collector) begin(t *table, file *source.File) error {
	if c.layout == nil {
		c.layout = t.layout
	}
	for _, r := range []role{itemRole, skillRole, timeRole, orderRole} {
		if t.has(r) != c.layout.has(r) {
			return fmt.Errorf("only one of this file and %s has a column for the %s; to do without it, give --columns %s=none", c.files[0], r, r)
		}
	}
	if t.format != c.layout.format {
		return fmt.Errorf("its format is %s, but that of %s is %s: the files of one log must be alike", t.format.name, c.files[0], c.layout.format.name)
	}
	c.files = append(c.files, t.file.name)
	if t.format.numbered && c.options.severalFiles {
		c.idPrefix = t.file.name + ":"
	}
	timeName := plainName(t.name(timeRole))
	c.clock.dayHint = file.Kind == source.Workbook || strings.Contains(timeName, "date")
	if file.Date1904 {
		c.clock.dayZero = unixSerialDay - serialDays1904
	}
	c.clock.unit = cmp.Or(c.clock.unit, t.format.timeUnit, unitInName(t.name(timeRole)))
	return nil
}

// unitInName reads the unit off a column name like time_ms or "Time (s)".
func unitInName(name string) string {
	switch plainName(name[strings.LastIndexAny(name, "_ ([")+1:]) {
	case "ms", "millis", "milliseconds":
		return "ms"
	case "s", "sec", "secs", "seconds":
		return "s"
	}
	return ""
}

func (c *collector) addRow(t *table) error {
	if c.summary.Rows++; c.summary.Rows > MaxRows {
		return fmt.Errorf("more rows than the limit of %s", commas(MaxRows))
	}
	user, item, skill, correct := t.cell(userRole), t.cell(itemRole), t.cell(skillRole), t.cell(correctRole)
	if reason := notAnAnswer(t, user, item, skill, correct); reason != "" {
		c.summary.LeftOut[reason]++
		return nil
	}
	outcome, err := c.grader.outcome(correct)
	if err != nil && isTotal(user) {
		c.summary.LeftOut[TotalsRow]++
		return nil
	} else if err != nil {
		return t.fail(correctRole, err)
	}
	if outcome == Unanswered && !c.options.KeepUnanswered {
		c.summary.LeftOut[NoOutcome]++
		return nil
	}
	c.outcome.add(outcome)
	if err := c.addLearner(t, c.idPrefix+user); err != nil {
		return t.fail(userRole, err)
	}
	if t.has(itemRole) {
		if _, err := addID(&c.item, &c.items, item); err != nil {
			return t.fail(itemRole, err)
		}
	}
	if t.has(skillRole) {
		if err := c.addSkill(t, skill); err != nil {
			return t.fail(skillRole, err)
		}
	}
	if t.has(timeRole) {
		if err := c.clock.add(t.cell(timeRole), t.place(timeRole)); err != nil {
			return t.fail(timeRole, err)
		}
	}
	if t.has(orderRole) {
		if err := c.addOrder(t.cell(orderRole)); err != nil {
			return t.fail(orderRole, err)
		}
	}
	return nil
}

// notAnAnswer says why a row is left out, or returns "".
func notAnAnswer(t *table, user, item, skill, correct string) Reason {
	switch {
	case t.format.lists && correct == "-1":
		return Padding
	case len(correct) > 1 && correct == t.header.names[t.columns[correctRole][0]] && strings.TrimPrefix(user, "\ufeff") == t.name(userRole):
		return RepeatedHeader
	case !t.passesFilter():
		if t.format.keep.reason == NotFirstAttempt && correct == "" {
			return NoOutcome
		}
		return t.format.keep.reason
	case user == "":
		return NoLearner
	case item == "" && skill == "" && isTotal(user):
		return TotalsRow
	}
	return ""
}

func isTotal(cell string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum", "average", "mean"}, plainName(cell))
}

func (c *collector) addLearner(t *table, name string) error {
	id, err := c.users.number(name)
	if err != nil {
		return err
	}
	fold := c.readFold(t.cell(foldRole))
	if int(id) == len(c.learners) {
		c.learners = append(c.learners, learnerInfo{fold: fold, part: c.part})
	}
	learner := &c.learners[id]
	if learner.part != c.part {
		return fmt.Errorf("the learner %s is in both the %s and the %s files; each learner must be in one",
			quote(name), partNames[learner.part], partNames[c.part])
	}
	if learner.fold != fold && c.foldFault == "" {
		c.foldFault = fmt.Sprintf("the learner %s is in several folds", quote(name))
	}
	learner.rows++
	c.user.add(id)
	return nil
}

func (c *collector) readFold(cell string) int8 {
	if c.foldFault != "" || isMissing(cell) {
		return -1
	}
	fold, ok := parseWhole(cell)
	if !ok || fold < -1 || fold > Folds {
		c.foldFault = fmt.Sprintf("it holds %s, and folds are 1 to %d", quote(cell), Folds)
	}
	return int8(fold)
}

func addID(ids *column[int32], v *vocabulary, name string) (id int32, err error) {
	if id = None; !isMissing(name) {
		id, err = v.number(name)
	}
	ids.add(id)
	return id, err
}

func (c *collector) addSkill(t *table, cell string) error {
	id, err := addID(&c.skillCell, &c.skillCells, cell)
	if err != nil || id == None {
		return err
	}
	if int(id) == len(c.cellNames) {
		c.cellNames = append(c.cellNames, "")
	}
	if name := t.cell(skillNameRole); c.cellNames[id] == "" && !isMissing(name) && len(name) <= MaxIDBytes {
		c.cellNames[id] = strings.Clone(name)
	}
	return nil
}

func (c *collector) addOrder(cell string) error {
	order, ok := int64(noOrder), true
	if !isMissing(cell) {
		order, ok = parseWhole(cell)
		c.hasOrder = c.hasOrder || ok
	}
	// A column that only has the name of an order, like a log_id of UUIDs, is passed over.
	if _, asked := c.options.Columns[orderRole.String()]; !ok && (asked || c.hasOrder) {
		return fmt.Errorf("%s is not a whole number; to keep the file's own order, give --columns order=none", quote(cell))
	} else if !ok {
		order = noOrder
	}
	c.order.add(order)
	return nil
}

// addQuestion notes an item's skills. An item may take several rows.
func (c *collector) addQuestion(t *table) error {
	c.questionsFile, c.questionsLayout = t.file.name, t.layout
	item, skills := t.cell(itemRole), t.cell(skillRole)
	if isMissing(item) || isMissing(skills) {
		return nil
	}
	if earlier, seen := c.questionSkills[item]; seen {
		skills = earlier + columnSeparator + skills
	}
	if len(skills) > MaxIDBytes || len(item) > MaxIDBytes || len(c.questionSkills) == MaxItems {
		return t.fail(itemRole, errors.New("past the limit on the number of items, or on the length of an item's id or skills"))
	}
	c.questionSkills[strings.Clone(item)] = strings.Clone(skills)
	return nil
}
