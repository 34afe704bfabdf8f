package sniff

import (
	"errors"
	"io"
	"slices"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
)

// A file is recognised from this much of its start.
const (
	headRows    = 100
	headBytes   = 2 * source.MaxLine
	perCellCost = 16
)

// head is the start of a file, trimmed.
type head struct {
	rows          [][]string
	lines, widths []int // widths count the empty cells at a row's end too
	next          int
}

func (h *head) Line(int) int { return h.lines[h.next-1] }

func (h *head) Next() ([]string, error) {
	if h.next == len(h.rows) {
		return nil, io.EOF
	}
	h.next++
	return h.rows[h.next-1], nil
}

// readHead returns the rows that it could read even with an error.
func readHead(view source.View) (*head, error) {
	h := &head{}
	rows, err := view.Open()
	for size := 0; err == nil && len(h.rows) < headRows && size < headBytes; {
		var row []string
		if row, err = rows.Next(); err == nil {
			h.rows = append(h.rows, read.KeepRow(row))
			h.lines = append(h.lines, rows.Line(0))
			h.widths = append(h.widths, len(row))
			for _, cell := range row {
				size += len(cell) + perCellCost
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return h, err
}

// below lists the rows after one that are not blank.
func (h *head) below(row int) (rows []int) {
	for row++; row < len(h.rows); row++ {
		if len(h.rows[row]) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// hasRowNames knows R's tables, where each row starts with a name of its own that the header leaves out.
func (h *head) hasRowNames(header int) bool {
	names, overflows := map[string]bool{}, false
	for _, row := range h.below(header) {
		if h.widths[row] != h.widths[header]+1 || names[h.rows[row][0]] {
			return false
		}
		names[h.rows[row][0]], overflows = true, overflows || len(h.rows[row]) == h.widths[row]
	}
	return overflows && len(names) > 1
}

// isOverTable reports whether all the rows below one are as wide as it, which a line file's never are.
func (h *head) isOverTable(header int) bool {
	width := len(h.rows[header])
	return width > 1 && !slices.ContainsFunc(h.below(header), func(row int) bool {
		return len(h.rows[row]) > width || h.widths[row] < width
	})
}

// fillSamples gives columns the cells below their header.
func (h *head) fillSamples(header int, columns []column) {
	for _, row := range h.below(header) {
		for i := range columns {
			cell := ""
			if i < len(h.rows[row]) {
				cell = h.rows[row][i]
			}
			columns[i].sample = append(columns[i].sample, cell)
		}
	}
}
