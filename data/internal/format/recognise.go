package format

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// A file is recognised from this much of its start.
const (
	headRows    = 100
	headBytes   = 2 * source.MaxLine
	maxColumns  = 20_000
	perCellCost = 16
)

// reading is one way to take a file as a log.
type reading struct {
	view   source.View
	layout *layout
	skip   int   // rows before the data
	score  int   // how well the file fits
	err    error // why it cannot be read so
}

// Any reading that works beats any that does not, and a table's header beats any run of lines.
const (
	workingScore = 1 << 20
	tableScore   = 2 * workingScore
)

func (r *reading) keepBetter(other reading) {
	if other.score > r.score {
		*r = other
	}
}

// recognise finds the delimiter or sheet, the format and the columns. When nothing fits, the error
// is that of the reading that came closest.
func recognise(file *source.File, o Options) (reading, error) {
	best := reading{err: errors.New("the file is empty")}
	var sheets, logSheets []string
	for _, view := range file.Views {
		sheets = append(sheets, view.Sheet)
		if file.Kind == source.Workbook && o.Sheet != "" && !strings.EqualFold(view.Sheet, o.Sheet) {
			continue
		}
		r := recogniseView(view, file.LineWord(), o)
		if r.err == nil && r.layout.format != questionTable {
			logSheets = append(logSheets, view.Sheet)
		}
		if best.keepBetter(r); best.score == tableScore && file.Kind != source.Workbook {
			break
		}
	}
	if file.Kind == source.Workbook {
		if o.Sheet != "" && !slices.ContainsFunc(sheets, func(s string) bool { return strings.EqualFold(s, o.Sheet) }) {
			return best, fmt.Errorf("--sheet %s: the sheets are %s", Quote(o.Sheet), quoteAll(sheets))
		}
		if len(logSheets) > 1 {
			return best, fmt.Errorf("several sheets hold answers (%s); choose one with --sheet NAME", quoteAll(logSheets))
		}
	}
	return best, best.err
}

func recogniseView(view source.View, lineWord string, o Options) (best reading) {
	head, err := readHead(view)
	best.err = errors.New("the file is empty")
	for i, row := range head.rows {
		if len(row) == 0 {
			continue
		}
		r := recogniseHeader(row, o)
		if r.skip = i + 1; r.err != nil {
			r.err = fmt.Errorf("%s %d: %w", lineWord, head.lines[i], r.err)
		}
		if best.keepBetter(r); best.score == tableScore {
			break
		}
	}
	for _, f := range formats {
		if f.lines != nil && (o.Format == "" || o.Format == f.name) {
			best.keepBetter(recogniseLines(f, head, o))
		}
	}
	if err != nil && best.score < workingScore && (best.layout == nil || best.layout.roleTally() == 0) {
		best.score, best.err = 1, err
	}
	best.view = view
	return best
}

// recogniseHeader takes a row as a table's column names.
func recogniseHeader(row []string, o Options) reading {
	if len(row) > maxColumns {
		return reading{score: 1, err: fmt.Errorf("more columns than the limit of %d", maxColumns)}
	}
	h := newHeader(row)
	// Riiid's questions and their like list items' skills and nothing of learners.
	if l, _ := newLayout(questionTable, h, Options{Columns: presentColumns(h, o.Columns), Trained: o.Trained}); l.has(itemRole) &&
		l.has(skillRole) && !l.has(userRole) && !l.has(correctRole) && !l.has(timeRole) && o.SeveralFiles {
		return reading{layout: l, score: workingScore}
	}
	f := formats[slices.IndexFunc(formats, func(f *format) bool {
		return o.Format == f.name || o.Format == "" && (f == anyTable || f.signature != nil && h.hasAll(f.signature))
	})]
	if f.lines != nil {
		return reading{}
	}
	l, err := newLayout(f, h, o)
	if err != nil && l.roleTally() == 0 && slices.ContainsFunc(row, isNumber) {
		err = errors.New("this is neither a row of column names nor part of a whole learner in a line format; " +
			"add a header, or name the format with --format to see where the file departs from it")
	}
	if err != nil {
		return reading{layout: l, score: 2 + l.roleTally()*maxColumns + min(len(row), 3), err: err}
	}
	return reading{layout: l, score: tableScore}
}

// presentColumns is the part of the user's mapping that applies to a header.
func presentColumns(h header, asked map[string]string) map[string]string {
	present := map[string]string{}
	for r := range roleCount {
		if name := asked[r.String()]; h.find(name, r) != nil {
			present[r.String()] = name
		}
	}
	return present
}

// titleRows is how many rows may stand above the first learner of a line file.
const titleRows = 8

// recogniseLines scores a line format by how many lines at the file's start keep to it.
func recogniseLines(f *format, head *storedRows, o Options) (best reading) {
	l, err := newLayout(f, newHeader(append([]string{"user"}, f.lines...)), o)
	outcomes := 1 + slices.Index(f.lines, outcomesLine)
	for skip := range min(titleRows, len(head.rows)) {
		head.next = skip
		records, fitting := lineRecords{rows: head, format: f}, 0
		for {
			record, err := records.next()
			if err != nil || slices.ContainsFunc(record.cells[outcomes], func(s string) bool { return !isNumber(s) && s != "" }) {
				break
			}
			fitting += 1 + len(f.lines)
			if !slices.ContainsFunc(record.cells[outcomes], func(s string) bool { return s != "0" && s != "1" }) {
				fitting += 1 + len(f.lines)
			}
		}
		if fitting > 0 || o.Format == f.name {
			best.keepBetter(reading{layout: l, skip: skip, score: workingScore + 1 + fitting, err: err})
		}
		// Rows of numbers are data, however damaged, and never a title.
		if row := head.rows[skip]; len(row) > 0 && (isNumber(row[0]) || isNumber(row[len(row)-1]) && len(row) > 2) {
			break
		}
	}
	return best
}

// storedRows is the start of a file, trimmed.
type storedRows struct {
	rows  [][]string
	lines []int
	next  int
}

func (s *storedRows) Line(int) int { return s.lines[s.next-1] }

func (s *storedRows) Next() ([]string, error) {
	if s.next == len(s.rows) {
		return nil, io.EOF
	}
	s.next++
	return s.rows[s.next-1], nil
}

// readHead returns the rows that it could read even with an error.
func readHead(view source.View) (*storedRows, error) {
	head := &storedRows{}
	rows, err := view.Open()
	for size := 0; err == nil && len(head.rows) < headRows && size < headBytes; {
		var row []string
		if row, err = rows.Next(); err == nil {
			head.rows, head.lines = append(head.rows, keepRow(row)), append(head.lines, rows.Line(0))
			for _, cell := range row {
				size += len(cell) + perCellCost
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// keepRow copies a row, less the spaces around its cells and the empty cells at its end.
func keepRow(row []string) []string {
	for len(row) > 0 && strings.TrimSpace(row[len(row)-1]) == "" {
		row = row[:len(row)-1]
	}
	kept := make([]string, len(row))
	for i, cell := range row {
		kept[i] = strings.Clone(strings.TrimSpace(cell))
	}
	return kept
}
