// Package format turns rows of cells into answers. It recognises a file's layout and columns, and
// reads outcomes, times and lists of skills.
package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// Reader reads the files of one log, and then says what they showed together.
type Reader struct {
	Findings
	options  Options
	layout   *layout // of the first file of answers
	files    []string
	idPrefix string
	clock    clock
	grader   grader
	row      Row

	questionsFile   string
	questionsLayout *layout
}

// NewReader refuses options that no file could satisfy.
func NewReader(o Options) (*Reader, error) {
	o, err := o.checked()
	findings := Findings{LeftOut: map[Reason]int{}, ItemSkills: map[string]string{}}
	return &Reader{Findings: findings, options: o, clock: newClock(o), grader: newGrader(o)}, err
}

// Read gives each of a file's rows to add, but for those that are no answers. The name is for messages.
func (r *Reader) Read(name string, content io.Reader, add func(*Row) error) error {
	t, file, err := r.open(name, content)
	if file != nil {
		defer file.Close()
	}
	if err == nil && t.format == questionTable {
		err = t.each(r.addQuestion)
	} else if err == nil {
		err = t.each(func(t *table) error { return r.addRow(t, add) })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// open returns a file's table, at its first row of data.
func (r *Reader) open(name string, content io.Reader) (*table, *source.File, error) {
	file, err := source.Open(content)
	if err != nil {
		return nil, nil, err
	}
	found, err := recognise(file, r.options)
	if err != nil {
		return nil, file, err
	}
	file.Commit()
	rows, err := found.view.Open()
	for i := 0; i < found.skip && err == nil; i++ {
		_, err = rows.Next()
	}
	l := found.layout
	switch {
	case l.format.lines != nil:
		rows = &unrolled{next: (&lineRecords{rows: rows, format: l.format}).next}
	case l.format.lists:
		rows = &unrolled{next: listRecords(rows, l, file.LineWord())}
	}
	t := newTable(rows, l, &inputFile{name, file.LineWord()}, file.Kind == source.Workbook)
	if err == nil && l.format != questionTable {
		err = r.begin(t, file)
	}
	return t, file, err
}

// begin readies the reader for a file of answers.
func (r *Reader) begin(t *table, file *source.File) error {
	if r.layout == nil {
		r.layout = t.layout
	}
	for _, role := range []role{itemRole, skillRole, timeRole, orderRole} {
		if t.has(role) != r.layout.has(role) {
			return fmt.Errorf("only one of this file and %s has a column for the %s; to do without it, give --columns %s=none", r.files[0], role, role)
		}
	}
	if t.format != r.layout.format {
		return fmt.Errorf("its format is %s, but that of %s is %s: the files of one log must be alike", t.format.name, r.files[0], r.layout.format.name)
	}
	r.files = append(r.files, t.file.name)
	if t.format.numbered && r.options.SeveralFiles {
		r.idPrefix = t.file.name + ":"
	}
	if r.options.MapRows {
		t.taken = &r.Taken
	}
	timeName := plainName(t.name(timeRole))
	r.clock.dayHint = file.Kind == source.Workbook || strings.Contains(timeName, "date")
	if file.Date1904 {
		r.clock.dayZero = unixSerialDay - serialDays1904
	}
	r.clock.unit = cmp.Or(r.clock.unit, t.format.timeUnit, unitInName(t.name(timeRole)))
	return nil
}

func (r *Reader) addRow(t *table, add func(*Row) error) (err error) {
	if r.Rows++; r.Rows > MaxRows {
		return errors.New("more rows than the limit of 1,000,000,000")
	}
	user, item, skill, correct := t.cell(userRole), t.cell(itemRole), t.cell(skillRole), t.cell(correctRole)
	if reason := notAnAnswer(t, user, item, skill, correct); reason != "" {
		r.LeftOut[reason]++
		return nil
	}
	outcome, err := r.grader.outcome(correct)
	switch {
	case err != nil && isTotal(user):
		r.LeftOut[TotalsRow]++
		return nil
	case err != nil:
		return t.fail(correctRole, err)
	case outcome == Unanswered && !r.options.KeepUnanswered:
		r.LeftOut[NoOutcome]++
		return nil
	}
	r.row = Row{r.idPrefix + user, item, skill, t.cell(skillNameRole), t.cell(answerIDRole), outcome, r.readFold(t.cell(foldRole))}
	if err := add(&r.row); err != nil {
		return t.locate(err)
	}
	if t.taken != nil {
		*t.taken.At(t.taken.Len() - 1) = true
	}
	if t.has(timeRole) {
		if err := r.clock.add(t.cell(timeRole), t.place(timeRole)); err != nil {
			return t.fail(timeRole, err)
		}
	}
	if t.has(orderRole) {
		if err := r.addOrder(t.cell(orderRole)); err != nil {
			return t.fail(orderRole, err)
		}
	}
	return nil
}

func (r *Reader) readFold(cell string) int8 {
	if r.FoldFault != "" || IsMissing(cell) {
		return -1
	}
	fold, ok := parseWhole(cell)
	if !ok || fold < -1 || fold > Folds {
		r.FoldFault = fmt.Sprintf("it holds %s, and folds are 1 to %d", Quote(cell), Folds)
	}
	return int8(fold)
}

func (r *Reader) addOrder(cell string) error {
	order, ok := int64(NoOrder), true
	if !IsMissing(cell) {
		order, ok = parseWhole(cell)
		r.HasOrder = r.HasOrder || ok
	}
	// A column that only has the name of an order, like a log_id of UUIDs, is passed over.
	if _, asked := r.options.Columns[orderRole.String()]; !ok && (asked || r.HasOrder) {
		return fmt.Errorf("%s is not a whole number; to keep the file's own order, give --columns order=none", Quote(cell))
	} else if !ok {
		order = NoOrder
	}
	r.Orders.Add(order)
	return nil
}

// addQuestion notes an item's skills. An item may take several rows.
func (r *Reader) addQuestion(t *table) error {
	r.questionsFile, r.questionsLayout = t.file.name, t.layout
	item, skills := t.cell(itemRole), t.cell(skillRole)
	if IsMissing(item) || IsMissing(skills) {
		return nil
	}
	if earlier, seen := r.ItemSkills[item]; seen {
		skills = earlier + ColumnSeparator + skills
	}
	if len(skills) > MaxIDBytes || len(item) > MaxIDBytes || len(r.ItemSkills) == MaxItems {
		return t.fail(itemRole, errors.New("past the limit on the number of items, or on the length of an item's id or skills"))
	}
	r.ItemSkills[strings.Clone(item)] = strings.Clone(skills)
	return nil
}
