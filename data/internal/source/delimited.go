package source

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// delimited reads CSV and its relatives. encoding/csv cannot: it allocates for every row, has no
// limit on a line, and either refuses the bare quotes in DataShop's exports or lets one of them
// swallow the rows after it.
type delimited struct {
	lines     *lines
	delimiter byte
	line      int
	widest    int
	cells     []string
	text      []byte // the cells of a row with quotes, end to end
	ends      []int
}

func (d *delimited) Line(int) int { return d.line }

func (d *delimited) Next() ([]string, error) {
	raw, err := d.lines.next()
	if err != nil {
		return nil, err
	}
	d.line = d.lines.number
	line, cells := borrow(raw), d.cells[:0]
	rest := line
	for end := strings.IndexByte(rest, d.delimiter); end >= 0; end = strings.IndexByte(rest, d.delimiter) {
		cells = append(cells, rest[:end])
		rest = rest[end+1:]
	}
	d.cells = append(cells, rest)
	if strings.IndexByte(line, '"') >= 0 && !d.unquoteInPlace() {
		if err := d.splitQuoted(line); err != nil {
			return nil, err
		}
	}
	d.widest = max(d.widest, len(d.cells))
	return d.cells, nil
}

// unquoteInPlace settles a tab-separated row that already has the table's width. Such files often
// leave quotes unescaped, so there a quote never reaches past a tab.
func (d *delimited) unquoteInPlace() bool {
	last := d.cells[len(d.cells)-1]
	runsOn := strings.HasPrefix(last, `"`) && strings.Count(last, `"`)%2 == 1
	if d.delimiter != '\t' || len(d.cells) != d.widest || runsOn {
		return false
	}
	for i, cell := range d.cells {
		if len(cell) > 1 && cell[0] == '"' && closingQuote(cell[1:]) == len(cell)-2 {
			d.cells[i] = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
		}
	}
	return true
}

func (d *delimited) splitQuoted(rest string) error {
	d.text, d.ends = d.text[:0], d.ends[:0]
	for more := true; more; {
		if cell, quoted := strings.CutPrefix(strings.TrimLeft(rest, " "), `"`); quoted {
			// Text after the closing quote shows that the quotes are part of the cell.
			if end := closingQuote(cell); end < 0 || d.atCellEnd(cell[end+1:]) {
				var err error
				if rest, err = d.readQuoted(cell); err != nil {
					return err
				}
			}
		}
		var plain string
		plain, rest, more = strings.Cut(rest, string(rune(d.delimiter)))
		d.text = append(d.text, plain...)
		d.ends = append(d.ends, len(d.text))
	}
	d.cells = d.cells[:0]
	start := 0
	for _, end := range d.ends {
		d.cells = append(d.cells, borrow(d.text[start:end]))
		start = end
	}
	return nil
}

// readQuoted takes a cell from just after its opening quote, over as many lines as it needs, and
// returns what follows it.
func (d *delimited) readQuoted(rest string) (string, error) {
	opened := d.lines.number
	for len(d.text) <= MaxLine {
		if end := closingQuote(rest); end >= 0 {
			if !d.atCellEnd(rest[end+1:]) {
				break
			}
			d.text = append(d.text, strings.ReplaceAll(rest[:end], `""`, `"`)...)
			return strings.TrimLeft(rest[end+1:], " "), nil
		}
		d.text = append(append(d.text, strings.ReplaceAll(rest, `""`, `"`)...), '\n')
		line, err := d.lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		rest = borrow(line)
	}
	return "", fmt.Errorf("line %d: a cell opens a quote (\") and does not close it", opened)
}

func (d *delimited) atCellEnd(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	return rest == "" || rest[0] == d.delimiter
}

// closingQuote finds the first quote that is not doubled, or returns -1.
func closingQuote(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '"' {
			if i+1 == len(s) || s[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}
