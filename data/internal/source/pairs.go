package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
)

// PairsHeader heads the table made of lines like [[skill, outcome], ...]. Its first column
// numbers the lines.
var PairsHeader = []string{"edudata_sequence", "skill", "correct"}

// pairs reads EduData's lines, a row for each pair.
type pairs struct {
	lines    *lines
	sequence int
	left     [][]json.RawMessage
	cells    []string
}

func (p *pairs) Line(int) int { return max(p.lines.number, 1) }

func (p *pairs) Next() ([]string, error) {
	if p.cells == nil {
		p.cells = make([]string, len(PairsHeader))
		return PairsHeader, nil
	}
	for len(p.left) == 0 {
		line, err := p.lines.next()
		if err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if json.Unmarshal(line, &p.left) != nil {
			return nil, p.notPairs()
		}
		p.sequence++
		p.cells[0] = strconv.Itoa(p.sequence)
	}
	pair := p.left[0]
	if len(pair) != 2 {
		return nil, p.notPairs()
	}
	p.left, p.cells[1], p.cells[2] = p.left[1:], cellText(pair[0]), cellText(pair[1])
	return p.cells, nil
}

func (p *pairs) notPairs() error {
	return fmt.Errorf("line %d: each line of JSON must hold a list of [skill, outcome] pairs", p.lines.number)
}
