// Package read turns rows of cells into answers, as a Plan says. It guesses nothing: package sniff makes the plan.
package read

import (
	"errors"
	"fmt"
	"strings"

	"cldkt-gpu/internal/chunked"
	"cldkt-gpu/internal/option"
)

// Findings is what a log's rows held, beside the Rows themselves.
type Findings struct {
	// Rows counts all that were read, those in LeftOut too.
	Rows    int
	LeftOut map[Reason]int
	Grades  Grades
	// Taken says of each row of data whether it became a Row. It is empty without Plan.MapRows.
	Taken chunked.List[bool]
	// Voided numbers the Rows that another took back, in order.
	Voided []int32

	// Clock and Orders have an element for each Row, or none at all. HasOrder says that some row has an order.
	Clock    Clock
	Orders   chunked.List[int64]
	HasOrder bool
	// OrderFault is about the first order that is not a whole number.
	OrderFault error
	// FoldFault says why the column of folds cannot be used.
	FoldFault string
	// FirstSite is the first that a learner's id starts with, before SiteEnd. SeveralSites says that there are others.
	FirstSite    string
	SeveralSites bool
	// Remarks has the filled cells of that column of an export.
	Remarks []string
}

// NewFindings starts a log whose dates have this order of day and month, if it is known.
func NewFindings(dateOrder string) *Findings {
	return &Findings{LeftOut: map[Reason]int{}, Clock: NewClock(dateOrder)}
}

// SiteEnd stands between a site and the id that it issued.
const SiteEnd = "/"

type reader struct {
	*Findings
	plan *Plan
	add  func(*Row) error
	row  Row
	// kept counts the Rows so far, parts the exports that they came in, and begun the rows that continue none.
	kept, parts int32
	begun       int64
	voider      voider
}

// Read gives add each row of the log's files, but for those that are no answers.
func (p *Plan) Read(add func(*Row) error) (*Findings, error) {
	for _, side := range p.Sides {
		for _, file := range side.Files {
			if err := p.walk(file, nil, side.add); err != nil {
				return nil, err
			}
		}
	}
	r := &reader{Findings: NewFindings(p.Schema.Spelling.DateOrder), plan: p, add: add, voider: newVoider()}
	for _, file := range p.Logs {
		if err := p.walk(file, r.begin, r.addRow); err != nil {
			return nil, err
		}
	}
	r.Voided = r.voider.voided()
	return r.Findings, nil
}

// walk visits a file's rows of data, and closes it.
func (p *Plan) walk(file File, begin func(*table), visit func(*table) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", file.Name, err)
		}
	}()
	if file.Opened == nil {
		if file.Opened, err = file.Open(p.Schema.Rules.Encoding); err != nil {
			return err
		}
	}
	defer file.Opened.Close()
	t, err := newTable(file, p.Schema.IDs)
	if err != nil {
		return err
	}
	if begin != nil {
		begin(t)
	}
	return t.each(visit)
}

func (r *reader) begin(t *table) {
	r.parts++
	if r.plan.MapRows {
		t.taken = &r.Taken
	}
	t.grader = newGrader(t.Grading, &r.Grades)
	if t.Opened.Date1904 {
		r.Clock.dayZero = unixSerialDay - serialDays1904
	}
}

func (r *reader) addRow(t *table) error {
	t.countRows(1)
	if remark := t.remark(); remark != "" {
		r.Remarks = append(r.Remarks, strings.Clone(remark))
		if t.cell(User) == "" {
			return nil
		}
	}
	r.Rows++
	if r.Rows > MaxRows {
		return errors.New("more rows than the limit of 1,000,000,000")
	}
	row := &r.row
	row.Learner, row.Item, row.Skills = t.cell(User), t.cell(Item), t.cell(Skill)
	if t.Voiding != nil {
		r.voider.meet(t)
	}
	reason, err := t.grade(row)
	if err != nil {
		return err
	}
	if reason == "" && row.Outcome == Unanswered && !r.plan.KeepUnanswered {
		reason = NoOutcome
	}
	if reason == RepeatedHeader {
		r.parts++
	}
	if reason != "" {
		r.LeftOut[reason]++
		return nil
	}
	return r.keep(t, row)
}

// keep completes a row that is an answer, and hands it on.
func (r *reader) keep(t *table, row *Row) error {
	if t.IDPrefix != "" {
		row.Learner = t.IDPrefix + row.Learner
	}
	if site := t.cell(Site); site != "" {
		site = strings.TrimRight(site, SiteEnd)
		if r.FirstSite == "" {
			r.FirstSite = strings.Clone(site)
		}
		r.SeveralSites = r.SeveralSites || site != r.FirstSite
		row.Learner = site + SiteEnd + t.ids.Respell(row.Learner)
	}
	row.SkillName, row.AnswerID, row.Fold = t.cell(SkillName), t.cell(AnswerID), r.readFold(t.cell(Fold))
	row.Group, row.Part = t.Group, r.parts
	if err := r.add(row); err != nil {
		return t.locate(err)
	}
	if t.Voiding != nil {
		r.voider.keep(t, row, r.kept)
	}
	r.kept++
	r.Grades.Outcomes[row.Outcome]++
	if t.taken != nil {
		*t.taken.At(t.taken.Len() - 1) = true
	}
	if t.has(Time) {
		if err := r.Clock.Add(t.cell(Time), t.place(Time)); err != nil {
			return t.fail(Time, option.Errorf("%w; to do without times, give {Columns} time=none", err))
		}
	}
	switch {
	case t.has(Order):
		return r.addOrder(t)
	case t.has(Continues):
		if goesOn, _ := ParseWhole(t.cell(Continues)); goesOn != 1 {
			r.begun++
		}
		r.HasOrder = true
		r.Orders.Add(r.begun)
	}
	return nil
}

func (r *reader) readFold(cell string) int8 {
	if r.FoldFault != "" || IsMissing(cell) {
		return -1
	}
	fold, ok := ParseWhole(cell)
	if !ok || fold < -1 || fold > Folds {
		r.FoldFault = fmt.Sprintf("it holds %s, and folds are 1 to %d", Quote(cell), Folds)
	}
	return int8(fold)
}

func (r *reader) addOrder(t *table) error {
	cell := t.cell(Order)
	order, whole := ParseWhole(cell)
	if whole {
		r.HasOrder = true
		r.Orders.Add(order)
		return nil
	}
	r.Orders.Add(NoOrder)
	if IsMissing(cell) || r.OrderFault != nil && !r.HasOrder {
		return nil
	}
	fault := t.fail(Order, option.Errorf(
		"%s is not a whole number; to keep the file's own order, give {Columns} order=none", Quote(cell)))
	if r.HasOrder {
		return fault
	}
	r.OrderFault = fmt.Errorf("%s: %w", t.Name, fault)
	return nil
}
