// Package format turns rows of cells into answers, in three steps.
//
// A survey gives each file a shape: its delimiter or sheet, its header, and its row in the table of formats.
// A layout then gives each role its columns, from the file's own, from implied ones such as its name, and
// from side tables. Last, a table walks the rows, and the Reader filters and grades them.
package format

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// Reader reads the files of one log, and then says what they showed together.
type Reader struct {
	Findings
	options Options
	first   *table // of answers
	clock   clock
	tally   tally
	row     Row
}

// NewReader refuses options that no file could satisfy.
func NewReader(o Options) (*Reader, error) {
	o, err := o.checked()
	r := &Reader{options: o, clock: newClock(o)}
	r.LeftOut, r.Rules = map[Reason]int{}, o.rules()
	r.IDs = IDRules(!o.Rules.ExactIDs && !o.keepsOldReading())
	return r, err
}

// ReadPaths gives add each row of some files, folders and archives, but for those that are no answers, and
// completes the Findings. A row tells which group of paths it is from.
func (r *Reader) ReadPaths(groups [][]string, add func(*Row) error) error {
	var listing source.Listing
	defer listing.Close()
	var groupOf []uint8
	for group, paths := range groups {
		for _, path := range paths {
			if err := listing.AddPath(path); err != nil {
				return err
			}
		}
		groupOf = append(groupOf, slices.Repeat([]uint8{uint8(group)}, len(listing.Inputs)-len(groupOf))...)
	}
	return r.read(&listing, groupOf, add)
}

// ReadStream is ReadPaths for one stream. The name is for messages.
func (r *Reader) ReadStream(name string, content io.Reader, add func(*Row) error) error {
	var listing source.Listing
	defer listing.Close()
	if err := listing.AddStream(name, content); err != nil {
		return err
	}
	return r.read(&listing, make([]uint8, len(listing.Inputs)), add)
}

func (r *Reader) read(listing *source.Listing, groupOf []uint8, add func(*Row) error) error {
	var inputs []*input
	var last *input
	for i, file := range listing.Inputs {
		in := &input{Input: file, group: groupOf[i]}
		err := r.survey(in, last)
		if in.Once || len(listing.Inputs) == 1 {
			defer in.close()
		} else {
			in.close()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", in.Name, err)
		}
		inputs, last = append(inputs, in), in
	}
	logs, sides := sortOut(inputs)
	layouts, err := r.plan(logs, sides)
	if err != nil {
		return err
	}
	passedOver := listing.Others
	for _, s := range sides {
		for _, in := range s.inputs {
			if s.key == nil {
				passedOver, err = append(passedOver, in.Name), s.checkSpare(layouts[logs[0].shape], r.options)
			} else {
				err = r.walk(in, s.layout(), nil, s.add)
			}
			if err != nil {
				return err
			}
		}
	}
	for _, in := range logs {
		begin := func(t *table) error { return r.begin(t, len(logs), len(inputs)) }
		if err := r.walk(in, layouts[in.shape], begin, func(t *table) error { return r.addRow(t, add) }); err != nil {
			return err
		}
	}
	return r.finish(logs, passedOver)
}

// walk visits a file's rows of data.
func (r *Reader) walk(in *input, l *layout, begin, visit func(*table) error) (err error) {
	defer func() {
		if in.close(); err != nil {
			err = fmt.Errorf("%s: %w", in.Name, err)
		}
	}()
	if in.file == nil {
		if in.file, err = in.Open(r.Rules.Encoding); err != nil {
			return err
		}
	}
	t, err := newTable(in, l, r.IDs)
	if err == nil && begin != nil {
		err = begin(t)
	}
	if err != nil {
		return err
	}
	return t.each(visit)
}

// begin readies the reader for a file of answers.
func (r *Reader) begin(t *table, logs, files int) error {
	r.first = cmp.Or(r.first, t)
	for _, role := range []role{itemRole, skillRole, timeRole, orderRole} {
		if t.has(role) != r.first.has(role) {
			return fmt.Errorf("only one of this file and %s has a column for the %s; to do without it, give --columns %s=none", r.first.file.name, role, role)
		}
	}
	if t.format != r.first.format {
		return fmt.Errorf("its format is %s, but that of %s is %s: the files of one log must be alike", t.format.name, r.first.file.name, r.first.format.name)
	}
	if t.format.numbered && files > 1 || t.name(userRole) == rowColumn && logs > 1 {
		t.idPrefix = t.file.name + ":"
	}
	if r.options.MapRows {
		t.taken = &r.Taken
	}
	t.grader = newGrader(t.layout, r.options, &r.tally)
	r.clock.dayHint = t.kind == source.Workbook || t.guessed[timeRole] || strings.Contains(plainName(t.name(timeRole)), "date")
	if t.input.file.Date1904 {
		r.clock.dayZero = unixSerialDay - serialDays1904
	}
	r.clock.unit = cmp.Or(r.clock.unit, t.format.timeUnit, unitInName(t.name(timeRole)))
	return nil
}

func (r *Reader) addRow(t *table, add func(*Row) error) (err error) {
	if r.Rows++; r.Rows > MaxRows {
		return errors.New("more rows than the limit of 1,000,000,000")
	}
	t.countRows(1)
	row := &r.row
	row.Learner, row.Item, row.Skills = t.cell(userRole), t.cell(itemRole), t.cell(skillRole)
	reason, err := t.grade(row)
	if err != nil {
		return err
	}
	if reason == "" && row.Outcome == Unanswered && !r.options.KeepUnanswered {
		reason = NoOutcome
	}
	if reason != "" {
		r.LeftOut[reason]++
		return nil
	}
	if t.idPrefix != "" {
		row.Learner = t.idPrefix + row.Learner
	}
	row.SkillName, row.AnswerID, row.Fold, row.Group = t.cell(skillNameRole), t.cell(answerIDRole), r.readFold(t.cell(foldRole)), t.input.group
	if err := add(row); err != nil {
		return t.locate(err)
	}
	if r.tally.outcomes[row.Outcome]++; t.taken != nil {
		*t.taken.At(t.taken.Len() - 1) = true
	}
	if t.has(timeRole) {
		if err := r.clock.add(t.cell(timeRole), t.place(timeRole)); err != nil {
			return t.fail(timeRole, fmt.Errorf("%w; to do without times, give --columns time=none", err))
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
	if !ok && (r.options.asks(orderRole) || r.HasOrder) {
		return fmt.Errorf("%s is not a whole number; to keep the file's own order, give --columns order=none", Quote(cell))
	} else if !ok {
		order = NoOrder
	}
	r.Orders.Add(order)
	return nil
}
