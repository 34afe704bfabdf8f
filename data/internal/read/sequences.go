package read

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// record is a run of one learner's answers, as a list for each column. A list that is empty
// stands for empty cells.
type record struct {
	cells  [][]string
	lines  []int
	single []bool // the column has one value for the whole record
	length int
}

// unrolled makes a table of records, a row for each answer.
type unrolled struct {
	next   func() (record, error)
	record record
	step   int
	row    []string
}

func (u *unrolled) Line(column int) int { return u.record.lines[column] }

func (u *unrolled) Next() (_ []string, err error) {
	for u.step == u.record.length {
		if u.record, err = u.next(); err != nil {
			return nil, err
		}
		u.step = 0
	}
	u.row = u.row[:0]
	for column, list := range u.record.cells {
		switch {
		case len(list) == 0:
			u.row = append(u.row, "")
		case u.record.single[column]:
			u.row = append(u.row, list[0])
		default:
			u.row = append(u.row, list[u.step])
		}
	}
	u.step++
	return u.row, nil
}

// KeepRow copies a row, less the spaces around its cells and the empty cells at its end.
func KeepRow(row []string) []string {
	for len(row) > 0 && trim(row[len(row)-1]) == "" {
		row = row[:len(row)-1]
	}
	kept := make([]string, len(row))
	for i, cell := range row {
		kept[i] = strings.Clone(trim(cell))
	}
	return kept
}

// nextFilled returns a copy of the next row that is not blank.
func nextFilled(rows source.Rows) ([]string, error) {
	for {
		row, err := rows.Next()
		if err != nil {
			return nil, err
		}
		row = KeepRow(row)
		if len(row) > 0 {
			return row, nil
		}
	}
}

// Lines describes a file with several lines for each learner. As a table, it has the learner and then the Lists.
type Lines struct {
	Format string
	// First says what each cell of a learner's first line holds or, with OneToALine, each of their first lines.
	// UserCell and LengthCell are read, and any others passed over.
	First      []string
	OneToALine bool
	// Lists names the lines that follow, and Outcomes is the one of them that cannot be just "NA".
	Lists    []string
	Outcomes string
}

// What Lines.First may name.
const (
	UserCell   = "user"
	LengthCell = "length"
)

// Fit counts the lines at the start of some rows that keep to the format. Those of a learner whose outcomes are all
// 0 or 1 count twice.
func (l *Lines) Fit(rows source.Rows) (fitting int) {
	records := lineRecords{rows: rows, Lines: l}
	for {
		record, err := records.next()
		if err != nil {
			return fitting
		}
		outcomes := record.cells[1+slices.Index(l.Lists, l.Outcomes)]
		if slices.ContainsFunc(outcomes, func(cell string) bool { return !IsNumber(cell) && cell != "" }) {
			return fitting
		}
		fitting += 1 + len(l.Lists)
		if !slices.ContainsFunc(outcomes, func(cell string) bool { return cell != "0" && cell != "1" }) {
			fitting += 1 + len(l.Lists)
		}
	}
}

// lineRecords reads a file of Lines.
type lineRecords struct {
	*Lines
	rows  source.Rows
	count int
}

func (l *lineRecords) next() (record, error) {
	r, err := l.begin()
	if err != nil {
		return r, err
	}
	start := r.lines[0]
	for _, name := range l.Lists {
		var list []string
		if r.length != 0 {
			if list, err = nextFilled(l.rows); errors.Is(err, io.EOF) {
				return r, fmt.Errorf("line %d: the file ends before this learner's line of %s", start, name)
			} else if err != nil {
				return r, err
			}
		}
		if r.length < 0 {
			r.length = len(list)
		}
		if len(list) == 1 && list[0] == "NA" && name != l.Outcomes {
			list = nil
		} else if len(list) != r.length {
			return r, fmt.Errorf("line %d: %d %s, but the learner at line %d has %d answers (%s format)",
				l.rows.Line(0), len(list), name, start, r.length, l.Format)
		}
		r.cells = append(r.cells, list)
		r.lines = append(r.lines, l.rows.Line(0))
	}
	return r, nil
}

// begin reads what stands before a learner's lists. The record's length is -1 if that does not give it.
func (l *lineRecords) begin() (record, error) {
	first, err := nextFilled(l.rows)
	if err != nil {
		return record{}, err
	}
	l.count++
	r := record{cells: [][]string{{strconv.Itoa(l.count)}}, lines: []int{l.rows.Line(0)},
		single: make([]bool, 1+len(l.Lists)), length: -1}
	r.single[0] = true
	for l.OneToALine && len(first) < len(l.First) && err == nil {
		var more []string
		more, err = nextFilled(l.rows)
		first = append(first, more...)
	}
	if !l.readFirst(first, &r) {
		return r, fmt.Errorf("line %d: a learner of the %s format starts with %q, not %s",
			r.lines[0], l.Format, strings.Join(l.First, ","), Quote(strings.Join(first, ",")))
	}
	return r, nil
}

func (l *lineRecords) readFirst(cells []string, r *record) bool {
	if len(cells) != len(l.First) {
		return false
	}
	for i, meaning := range l.First {
		n, whole := ParseWhole(cells[i])
		isCount := whole && n >= 0 && n <= MaxRows
		switch {
		case meaning == UserCell:
			r.cells[0][0] = cells[i]
		case meaning == LengthCell && isCount:
			r.length = int(n)
		case meaning == LengthCell, !isCount && !l.OneToALine:
			return false
		}
	}
	return true
}

// listRecords reads tables with a row for each learner and a list in each cell.
func listRecords(rows source.Rows, l *Layout, lineWord string) func() (record, error) {
	width, lists := l.Own, l.Lists
	return func() (record, error) {
		row, err := nextFilled(rows)
		if err != nil {
			return record{}, err
		}
		line := rows.Line(0)
		if len(row) > width {
			return record{}, fmt.Errorf("%s %d: %w", lineWord, line, widthError(row, width))
		}
		row = append(row, make([]string, width-len(row))...)
		r := record{cells: make([][]string, width), lines: slices.Repeat([]int{line}, width),
			single: slices.Repeat([]bool{true}, width)}
		for column := range row {
			r.cells[column] = row[column : column+1]
		}
		for _, column := range lists {
			list, bracketed := TidyIDs.List(row[column])
			if !bracketed && !IsMissing(row[column]) {
				list = strings.Split(row[column], ",")
			}
			if column == lists[0] {
				r.length = max(len(list), 1)
			}
			if list != nil && len(list) != r.length {
				return record{}, fmt.Errorf("%s %d: %d values in %s, but %d in %s", lineWord, line,
					len(list), Quote(l.Names[column]), r.length, Quote(l.Names[lists[0]]))
			}
			r.cells[column], r.single[column] = list, false
		}
		return r, nil
	}
}
