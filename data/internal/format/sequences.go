package format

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

// nextFilled returns a copy of the next row that is not blank.
func nextFilled(rows source.Rows) ([]string, error) {
	for {
		row, err := rows.Next()
		if err != nil {
			return nil, err
		}
		if row = keepRow(row); len(row) > 0 {
			return row, nil
		}
	}
}

const (
	// lengthCell, in a format's first line, is the number of answers in the record.
	lengthCell = "length"
	// outcomesLine is the one line of a record that cannot be just "NA".
	outcomesLine = "responses"
)

// lineRecords reads files with several lines for each learner. Column 0 is the learner.
type lineRecords struct {
	rows   source.Rows
	format *format
	count  int
}

func (l *lineRecords) next() (record, error) {
	f := l.format
	first, err := nextFilled(l.rows)
	if err != nil {
		return record{}, err
	}
	l.count++
	start := l.rows.Line(0)
	r := record{cells: [][]string{{strconv.Itoa(l.count)}}, lines: []int{start}, single: make([]bool, 1+len(f.lines)), length: -1}
	r.single[0] = true
	if !l.readFirst(first, &r) {
		return record{}, fmt.Errorf("line %d: a learner of the %s format starts with %q, not %s",
			start, f.name, strings.Join(f.first, ","), Quote(strings.Join(first, ",")))
	}
	for _, name := range f.lines {
		var list []string
		if r.length != 0 {
			if list, err = nextFilled(l.rows); errors.Is(err, io.EOF) {
				return record{}, fmt.Errorf("line %d: the file ends before this learner's line of %s", start, name)
			} else if err != nil {
				return record{}, err
			}
		}
		if r.length < 0 {
			r.length = len(list)
		}
		if len(list) == 1 && list[0] == "NA" && name != outcomesLine {
			list = nil
		} else if len(list) != r.length {
			return record{}, fmt.Errorf("line %d: %d %s, but the learner at line %d has %d answers (%s format)",
				l.rows.Line(0), len(list), name, start, r.length, f.name)
		}
		r.cells, r.lines = append(r.cells, list), append(r.lines, l.rows.Line(0))
	}
	return r, nil
}

func (l *lineRecords) readFirst(cells []string, r *record) bool {
	if len(cells) != len(l.format.first) {
		return false
	}
	for i, meaning := range l.format.first {
		n, whole := parseWhole(cells[i])
		switch {
		case meaning == "user":
			r.cells[0][0] = cells[i]
		case !whole || n < 0 || n > MaxRows:
			return false
		case meaning == lengthCell:
			r.length = int(n)
		}
	}
	return true
}

// listRecords reads tables with a row for each learner and a list in each cell.
func listRecords(rows source.Rows, l *layout, lineWord string) func() (record, error) {
	width := len(l.header.names)
	lists := slices.Concat(l.columns[correctRole], l.columns[itemRole], l.columns[skillRole], l.columns[timeRole],
		l.columns[orderRole], l.header.find(l.format.keep.column, false))
	lists = slices.DeleteFunc(lists, func(place int) bool { return place >= width })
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
		r := record{cells: make([][]string, width), lines: slices.Repeat([]int{line}, width), single: slices.Repeat([]bool{true}, width)}
		for column := range row {
			r.cells[column] = row[column : column+1]
		}
		for _, column := range lists {
			list, bracketed := TidyIDs.list(row[column])
			if !bracketed && !IsMissing(row[column]) {
				list = strings.Split(row[column], ",")
			}
			if column == lists[0] {
				r.length = max(len(list), 1)
			}
			if list != nil && len(list) != r.length {
				return record{}, fmt.Errorf("%s %d: %d values in %s, but %d in %s", lineWord, line,
					len(list), Quote(l.header.names[column]), r.length, Quote(l.header.names[lists[0]]))
			}
			r.cells[column], r.single[column] = list, false
		}
		return r, nil
	}
}
