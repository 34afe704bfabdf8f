package format

import (
	"errors"
	"fmt"
	"io"
	"slices"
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
	rows   source.Rows
	file   *inputFile
	filter []int               // the column of the format's filter, if the file has it
	needed int                 // cells that a row must have
	ragged bool                // empty cells at a row's end are not stored
	taken  *chunked.List[bool] // gets an element for each row, unless it is nil
	row    []string
	parts  []string
}

func newTable(rows source.Rows, l *layout, file *inputFile, ragged bool) *table {
	t := &table{layout: l, rows: rows, file: file, ragged: ragged}
	t.filter = l.header.find(l.format.keep.column, userRole)
	t.needed = 1 + slices.Max(append(slices.Concat(l.columns[:]...), t.filter...))
	return t
}

// each calls add for every row that is not blank.
func (t *table) each(add func(*table) error) (err error) {
	width := len(t.header.names)
	for {
		if t.row, err = t.rows.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if t.taken != nil && (len(t.row) > 1 || !isBlank(t.row)) {
			t.taken.Add(false)
		}
		if isBlank(t.row) {
			continue
		}
		if t.ragged {
			t.row = append(t.row, make([]string, max(t.needed-len(t.row), 0))...)
		} else if len(t.row) < t.needed || len(t.row) > width && !isBlank(t.row[width:]) {
			return fmt.Errorf("%s %d: %w", t.file.lineWord, t.rows.Line(0), widthError(t.row, width))
		}
		if err := add(t); err != nil {
			return err
		}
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
	columns := t.columns[r]
	switch len(columns) {
	case 0:
		return ""
	case 1:
		return trim(t.row[columns[0]])
	}
	t.parts = t.parts[:0]
	for _, column := range columns {
		t.parts = append(t.parts, strings.TrimSpace(t.row[column]))
	}
	if r == skillRole || r == timeRole || !slices.ContainsFunc(t.parts, func(s string) bool { return !IsMissing(s) }) {
		t.parts = slices.DeleteFunc(t.parts, IsMissing)
	}
	return strings.Join(t.parts, roles[r].joiner)
}

func (t *table) place(r role) place { return place{t.file, t.rows.Line(t.columns[r][0])} }

// fail says which cell an error is about.
func (t *table) fail(r role, err error) error {
	return fmt.Errorf("%s %d, column %s: %w", t.file.lineWord, t.place(r).line, Quote(t.name(r)), err)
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

// passesFilter applies the format's filter.
func (t *table) passesFilter() bool {
	if t.filter == nil {
		return true
	}
	n, ok := parseNumber(strings.TrimSpace(t.row[t.filter[0]]))
	return ok && n == t.format.keep.equals
}
