package format

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/chunked"
)

type inputFile struct{ name, lineWord string }

// place is a line of a file, kept for an error that shows only after the whole file is read.
type place struct {
	file *inputFile
	line int
}

func (p place) wrap(err error) error {
	switch {
	case p.file == nil:
		return err
	case p.line == 0:
		return fmt.Errorf("%s: %w", p.file.name, err)
	}
	return fmt.Errorf("%s: %s %d: %w", p.file.name, p.file.lineWord, p.line, err)
}

// table walks a file's rows and gives their cells by role.
type table struct {
	*layout
	input *input
	file  *inputFile
	ids   IDRules
	rows  source.Rows
	// needed is how many cells a row must have. Past those, the row may need the columns that the file
	// does not write, of which the implied ones start at impliedAt.
	needed, impliedAt int
	extended          []string
	count             int // rows of data so far

	row, parts []string
	joined     []bool // the row's key is in each side table
	asked      []question
	question   *question // of a wide table, that the row now stands for
	sumsUp     bool      // the row of a wide table is no learner's

	grader   grader
	idPrefix string
	taken    *chunked.List[bool] // gets an element for each row, unless it is nil
}

// newTable starts at the first row of data.
func newTable(in *input, l *layout, ids IDRules) (*table, error) {
	t := &table{layout: l, input: in, file: &inputFile{in.Name, in.file.LineWord()}, ids: ids, impliedAt: len(l.own) + len(l.partitions),
		joined: make([]bool, len(l.joins)), asked: slices.Clone(l.questions), question: &question{}}
	for place := range l.all {
		if reads := l.reads(place); reads && place < len(l.own) {
			t.needed = place + 1
		} else if reads && t.extended == nil {
			t.extended = make([]string, len(l.all))
			for i, folder := range partitions(in.Input) {
				t.extended[len(l.own)+i] = folder.sample[0]
			}
			t.extended[t.impliedAt], t.extended[t.impliedAt+1] = in.Stem(), in.Folder()
		}
	}
	in.file.Commit()
	rows, err := in.file.Views[in.view].Open()
	for i := 0; i < in.skip && err == nil; i++ {
		_, err = rows.Next()
	}
	switch t.rows = rows; {
	case l.format.lines != nil:
		t.rows = &unrolled{next: (&lineRecords{rows: rows, format: l.format}).next}
	case l.format.lists && l.has(correctRole):
		t.rows = &unrolled{next: listRecords(rows, l, t.file.lineWord)}
	}
	return t, err
}

// each calls add for every row that is not blank, or for every question of one.
func (t *table) each(add func(*table) error) (err error) {
	width, numbers := len(t.own), t.extended != nil && t.reads(t.impliedAt+2)
	for {
		if t.row, err = t.rows.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if isBlank(t.row) {
			if len(t.row) > 1 || t.kind != source.Text {
				t.count++
				t.countRows(max(len(t.asked), 1))
			}
			continue
		}
		if t.count++; t.kind == source.Workbook { // which does not store the empty cells at a row's end
			t.row = append(t.row, make([]string, max(t.needed-len(t.row), 0))...)
		} else if len(t.row) < t.needed || len(t.row) > width && !isBlank(t.row[width:]) {
			return fmt.Errorf("%s %d: %w", t.file.lineWord, t.rows.Line(0), widthError(t.row, width))
		}
		if t.extended != nil {
			copy(t.extended, t.row[:t.needed])
			if t.row = t.extended; numbers {
				t.row[t.impliedAt+2] = strconv.Itoa(t.count)
			}
		}
		if t.asked != nil {
			err = t.eachQuestion(add)
		} else {
			t.join()
			err = add(t)
		}
		if err != nil {
			return err
		}
	}
}

// countRows notes rows for Findings.Taken.
func (t *table) countRows(n int) {
	for i := 0; i < n && t.taken != nil; i++ {
		t.taken.Add(false)
	}
}

// trim is strings.TrimSpace, with a quick way out for a cell that plainly has nothing to trim.
func trim(cell string) string {
	if cell != "" && cell[0]-'!' <= '~'-'!' && cell[len(cell)-1]-'!' <= '~'-'!' {
		return cell
	}
	return strings.TrimSpace(cell)
}

func isBlank(row []string) bool {
	return !slices.ContainsFunc(row, func(cell string) bool { return trim(cell) != "" })
}

func widthError(row []string, width int) error {
	if len(row) > width {
		return fmt.Errorf("%d cells under a header of %d: put quotes around a cell that holds the separator", len(row), width)
	}
	return fmt.Errorf("the row that starts %s has only %d of the header's %d cells", Quote(row[0]), len(row), width)
}

// cell is the current row's text for a role. It lasts until the next row.
func (t *table) cell(r role) string {
	if t.columns[r] == nil {
		return ""
	}
	return t.filledCell(r)
}

func (t *table) filledCell(r role) string {
	columns := t.columns[r]
	if len(columns) == 1 {
		return trim(t.row[columns[0]])
	}
	t.parts = t.parts[:0]
	for _, place := range columns {
		if t.parts = append(t.parts, trim(t.row[place])); t.firstOf[r] && isFilled(trim(t.row[place])) {
			return trim(t.row[place])
		}
	}
	if r == skillRole || r == timeRole || !slices.ContainsFunc(t.parts, isFilled) {
		t.parts = slices.DeleteFunc(t.parts, IsMissing)
	}
	return strings.Join(t.parts, roles[r].joiner)
}

func (t *table) line(place int) int { return t.rows.Line(min(place, len(t.own)-1)) }

func (t *table) place(r role) place { return place{t.file, t.line(t.columns[r][0])} }

// fail says which cell an error is about.
func (t *table) fail(r role, err error) error {
	if t.name(r) == cellColumn {
		return t.failAt(t.question.column, fmt.Errorf("%w; if this column is no question, name those that are with --wide", err))
	}
	return fmt.Errorf("%s %d, column %s: %w", t.file.lineWord, t.place(r).line, Quote(t.name(r)), err)
}

func (t *table) failAt(place int, err error) error {
	return fmt.Errorf("%s %d, column %s: %w", t.file.lineWord, t.line(place), Quote(t.all[place].name), err)
}

// locate names the cell of a Fault.
func (t *table) locate(err error) error {
	if fault, ok := errors.AsType[Fault](err); ok {
		if r, _ := roleNamed(fault.Role); t.has(r) {
			return t.fail(r, fault.error)
		}
	}
	return err
}
