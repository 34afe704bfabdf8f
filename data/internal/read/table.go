package read

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/chunked"
	"cldkt-gpu/internal/option"
)

type inputFile struct{ name, lineWord string }

// Place is a line of a file, kept for an error that shows only after the whole file is read.
type Place struct {
	file *inputFile
	line int
}

// Wrap starts an error with the place, if there is one.
func (p Place) Wrap(err error) error {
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
	File
	file *inputFile
	ids  IDRules
	rows source.Rows
	// needed is how many cells a row must have. Past those, the row may need the columns that the file
	// does not write, of which the implied ones start at impliedAt.
	needed, impliedAt int
	extended          []string
	count             int // rows of data so far

	// places has each role's columns, close at hand as every cell of every row needs them.
	places     [RoleCount][]int
	row, parts []string
	joined     []bool // the row's key is in each side table
	asked      []Question
	question   *Question // of a wide table, that the row now stands for
	sumsUp     bool      // the row of a wide table is no learner's

	grader grader
	taken  *chunked.List[bool] // gets an element for each row, unless it is nil
}

// newTable starts at the first row of data.
func newTable(f File, ids IDRules) (*table, error) {
	t := &table{File: f, file: &inputFile{f.Name, f.Opened.LineWord()}, ids: ids, impliedAt: f.Own + f.Folders,
		joined: make([]bool, len(f.Joins)), asked: slices.Clone(f.Questions), question: &Question{}}
	for r, columns := range f.Roles {
		t.places[r] = columns.Places
	}
	written, _ := slices.BinarySearch(f.Used, f.Own)
	if written > 0 {
		t.needed = f.Used[written-1] + 1
	}
	if written < len(f.Used) {
		_, folders := Partitions(f.Input)
		t.extended = make([]string, len(f.Names))
		copy(t.extended[f.Own:], append(folders, f.Stem(), f.Folder()))
	}
	f.Opened.Commit()
	rows, err := f.Opened.Views[f.View].Open()
	for i := 0; i < f.Skip && err == nil; i++ {
		_, err = rows.Next()
	}
	switch {
	case f.Lines != nil:
		t.rows = &unrolled{next: (&lineRecords{rows: rows, Lines: f.Lines}).next}
	case f.Lists != nil:
		t.rows = &unrolled{next: listRecords(rows, f.Layout, t.file.lineWord)}
	default:
		t.rows = rows
	}
	return t, err
}

// each calls add for every row that is not blank, or for every question of one.
func (t *table) each(add func(*table) error) (err error) {
	width, numbers := t.Own, slices.Contains(t.Used, t.impliedAt+2)
	for {
		if t.row, err = t.rows.Next(); err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if IsBlank(t.row) {
			if len(t.row) > 1 || t.Opened.Kind != source.Text {
				t.count++
				t.countRows(max(len(t.asked), 1))
			}
			continue
		}
		t.count++
		if t.Opened.Kind == source.Workbook { // which does not store the empty cells at a row's end
			t.row = append(t.row, make([]string, max(t.needed-len(t.row), 0))...)
		} else if len(t.row) < t.needed || len(t.row) > width && !IsBlank(t.row[width:]) {
			return fmt.Errorf("%s %d: %w", t.file.lineWord, t.rows.Line(0), widthError(t.row, width))
		}
		if t.extended != nil {
			copy(t.extended, t.row[:t.needed])
			t.row = t.extended
			if numbers {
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

// IsBlank reports whether a row has only spaces.
func IsBlank(row []string) bool {
	return !slices.ContainsFunc(row, func(cell string) bool { return trim(cell) != "" })
}

func widthError(row []string, width int) error {
	if len(row) > width {
		return fmt.Errorf("%d cells under a header of %d: put quotes around a cell that holds the separator",
			len(row), width)
	}
	return fmt.Errorf("the row that starts %s has only %d of the header's %d cells", Quote(row[0]), len(row), width)
}

func (t *table) has(r Role) bool { return t.places[r] != nil }

// cell is the current row's text for a role. It lasts until the next row.
func (t *table) cell(r Role) string {
	if t.places[r] == nil {
		return ""
	}
	return t.filledCell(r)
}

func (t *table) filledCell(r Role) string {
	if places := t.places[r]; len(places) == 1 {
		return trim(t.row[places[0]])
	}
	columns := &t.Roles[r]
	if columns.FirstOf {
		return t.firstFilled(*columns)
	}
	t.parts = t.parts[:0]
	for _, place := range columns.Places {
		t.parts = append(t.parts, trim(t.row[place]))
	}
	if r == Skill || r == Time || !slices.ContainsFunc(t.parts, IsFilled) {
		t.parts = slices.DeleteFunc(t.parts, IsMissing)
	}
	return strings.Join(t.parts, r.Joiner())
}

// remark may be left out of a row that someone added to an export.
func (t *table) remark() string {
	if places := t.Remarks.Places; places != nil && places[0] < len(t.row) {
		return trim(t.row[places[0]])
	}
	return ""
}

// firstFilled is "" where all the cells are missing, unless there is only one.
func (t *table) firstFilled(columns Columns) string {
	for _, place := range columns.Places {
		if cell := trim(t.row[place]); len(columns.Places) == 1 || IsFilled(cell) {
			return cell
		}
	}
	return ""
}

func (t *table) line(place int) int { return t.rows.Line(min(place, t.Own-1)) }

func (t *table) place(r Role) Place { return Place{t.file, t.line(t.places[r][0])} }

// fail says which cell an error is about.
func (t *table) fail(r Role, err error) error {
	if t.Roles[r].Name == CellColumn {
		return t.failAt(t.question.Column,
			option.Errorf("%w; if this column is no question, name those that are with {Wide}", err))
	}
	return fmt.Errorf("%s %d, column %s: %w", t.file.lineWord, t.place(r).line, Quote(t.Roles[r].Name), err)
}

func (t *table) failAt(place int, err error) error {
	return fmt.Errorf("%s %d, column %s: %w", t.file.lineWord, t.line(place), Quote(t.Names[place]), err)
}

// locate names the cell of a Fault.
func (t *table) locate(err error) error {
	if fault, ok := errors.AsType[Fault](err); ok && t.has(fault.Role) {
		return t.fail(fault.Role, fault.error)
	}
	return err
}
