package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
)

// PairsHeader heads the table made of lines like [[skill, outcome], ...]. Its first column
// numbers the lines.
var PairsHeader = []string{"edudata_sequence", "skill", "correct"}

// keyLines is how many objects are searched for column names, within MaxLine bytes.
const keyLines = 1000

var (
	objectsStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	pairsStart   = regexp.MustCompile(`^\s*\[\s*[\[\]]`)
)

// jsonOpener returns the reader for a text that starts like JSON, or nil.
func jsonOpener(start []byte) func(*lines) (Rows, error) {
	switch {
	case objectsStart.Match(start):
		return openObjects
	case pairsStart.Match(start):
		return func(l *lines) (Rows, error) { return &pairs{lines: l}, nil }
	}
	return nil
}

// decodeLine decodes the next line that is not blank and returns its length.
func decodeLine(l *lines, into any, expected string) (int, error) {
	for {
		line, err := l.next()
		if err != nil {
			return 0, err
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := json.Unmarshal(line, into); err != nil {
			return 0, fmt.Errorf("line %d: each line of JSON must hold %s", l.number, expected)
		}
		return len(line), nil
	}
}

// cellText spells a JSON value as a cell. Numbers and lists stay as they were written.
func cellText(value json.RawMessage) string {
	var text string
	if len(value) > 0 && (value[0] == '"' || value[0] == 'n') && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

type object struct {
	fields map[string]json.RawMessage
	line   int
}

// objects reads one object a line, under a header of their keys.
type objects struct {
	lines       *lines
	ahead       []object
	line        int
	keys, cells []string
}

func openObjects(l *lines) (Rows, error) {
	o := &objects{lines: l, line: 1}
	keys := map[string]json.RawMessage{}
	for total := 0; len(o.ahead) < keyLines && total < MaxLine; {
		next, size, err := o.decode()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		o.ahead, total = append(o.ahead, next), total+size
		maps.Copy(keys, next.fields)
	}
	o.keys = slices.Sorted(maps.Keys(keys))
	return o, nil
}

func (o *objects) decode() (next object, size int, err error) {
	size, err = decodeLine(o.lines, &next.fields, "one whole object")
	next.line = o.lines.number
	return next, size, err
}

func (o *objects) Line(int) int { return o.line }

func (o *objects) Next() (_ []string, err error) {
	if o.cells == nil {
		o.cells = make([]string, len(o.keys))
		return o.keys, nil
	}
	var next object
	if len(o.ahead) > 0 {
		next, o.ahead = o.ahead[0], o.ahead[1:]
	} else if next, _, err = o.decode(); err != nil {
		return nil, err
	}
	o.line = next.line
	for i, key := range o.keys {
		o.cells[i] = cellText(next.fields[key])
	}
	return o.cells, nil
}

// pairs reads EduData's lines, a row for each pair.
type pairs struct {
	lines    *lines
	sequence int
	left     [][]json.RawMessage
	cells    []string
}

func (p *pairs) Line(int) int { return max(p.lines.number, 1) }

func (p *pairs) Next() ([]string, error) {
	const expected = "a list of [skill, outcome] pairs"
	if p.cells == nil {
		p.cells = make([]string, len(PairsHeader))
		return PairsHeader, nil
	}
	for len(p.left) == 0 {
		if _, err := decodeLine(p.lines, &p.left, expected); err != nil {
			return nil, err
		}
		p.sequence++
		p.cells[0] = strconv.Itoa(p.sequence)
	}
	pair := p.left[0]
	if len(pair) != 2 {
		return nil, fmt.Errorf("line %d: each line of JSON must hold %s", p.lines.number, expected)
	}
	p.left, p.cells[1], p.cells[2] = p.left[1:], cellText(pair[0]), cellText(pair[1])
	return p.cells, nil
}
