package sniff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/option"
)

// Conclude completes the Schema from what the rows held, and resolves their times.
func (s *Survey) Conclude(found *read.Findings) error {
	if found.OrderFault != nil && s.wishes.asks(read.Order) {
		return found.OrderFault
	}
	if err := cmp.Or(s.concludeJoins(), s.concludeGrades(found.Grades)); err != nil {
		return fmt.Errorf("%s: %w", s.Source, err)
	}
	if s.passedOver != nil {
		s.note("not read, as they hold no answers and nothing that the log needs: %s", read.QuoteSome(s.passedOver, 3))
	}
	columns := s.Schema.Columns
	// A column that only has the name of an order, like a log_id of UUIDs, is passed over.
	if !found.HasOrder && s.first.has(read.Order) {
		delete(columns, read.Order.String())
	}
	s.Schema.HomeSite = s.wishes.chooseHomeSite(found)
	return s.concludeTimes(&found.Clock)
}

func (s *Survey) note(format string, args ...any) {
	s.Notes = append(s.Notes, option.Sprintf(format, args...))
}

func (s *Survey) concludeJoins() error {
	for _, j := range s.first.joins {
		side, name := j.side, j.side.inputs[0].Name
		switch {
		case side.Lost > 0 && side.Met == 0 && s.wishes.mayDoubt():
			return option.Errorf("no row finds its key, such as %s, in the column %s of %s: name the key with "+
				"{Join} LOG_COLUMN=ITS_COLUMN", read.Quote(side.Example), read.Quote(side.Key.Name), name)
		case side.Lost > 0:
			s.note("%s lacks the %s of %d of the log's rows, such as %s",
				name, side.Key.Name, side.Lost, read.Quote(side.Example))
		}
		for _, place := range side.Kept {
			if slices.Contains(side.Gather, place) {
				for _, cell := range side.Column(place) {
					s.sideSkills = append(s.sideSkills, cell)
				}
			} else if j.namesSkills && slices.Contains(side.FirstWins, place) {
				s.SkillNames = maps.Collect(side.Column(place))
			}
		}
	}
	slices.Sort(s.sideSkills)
	s.sideSkills = slices.Compact(s.sideSkills)
	return nil
}

// concludeGrades refuses outcomes that the whole log leaves in doubt, or says how they were taken.
func (s *Survey) concludeGrades(g read.Grades) error {
	if g.MinusOne > 0 {
		if g.Outcomes[read.Wrong] == 0 && s.wishes.mayDoubt() {
			return option.Errorf("the outcomes hold -1 and no 0: give {PassScore} 1 if -1 is a wrong answer, " +
				"or {NoResponse}=-1 if it is none")
		}
		s.note("an outcome of -1 is taken for no response; if it is a wrong answer, give {PassScore} 1")
	}
	const enoughOnes = 5
	if zeros, ones := g.FailingBits[0], g.FailingBits[1]; ones >= enoughOnes && g.Outcomes[read.Right] == 0 &&
		zeros+ones == g.Outcomes[read.Wrong] && s.Schema.Spelling.PassScore != nil {
		return option.Errorf("every outcome is 0 or 1, so under {PassScore} %v all would be wrong: give {PassScore} 1",
			*s.Schema.Spelling.PassScore)
	}
	if g.NotRight != nil {
		if g.Outcomes[read.Right] == 0 && s.wishes.mayDoubt() {
			return option.Errorf("{Right} %s: no outcome is that; they include %s",
				strings.Join(s.Schema.Rules.Right, ","), read.QuoteAll(g.NotRight))
		}
		s.note("outcomes such as %s count as wrong; name any that means no response with {NoResponse}",
			read.QuoteAll(g.NotRight))
	}
	return nil
}

// ConcludeSeparator decides what stands between the skills of a cell, from all the distinct cells. It returns ""
// if each cell is to show its own, and the Schema then has the first that any does.
func (s *Survey) ConcludeSeparator(cells []string) string {
	cells = slices.Concat(cells, s.sideSkills)
	spelling, separator := &s.Schema.Spelling, s.Schema.Spelling.SkillSeparator
	if separator == "" && s.wishes.mayDoubt() {
		var doubt string
		separator, doubt = inferSeparator(s.Schema.IDs, cells)
		if doubt != "" {
			s.Notes = append(s.Notes, doubt)
		}
	}
	spelling.SkillSeparator = separator
	for i := 0; i < len(cells) && spelling.SkillSeparator == ""; i++ {
		if _, isList := s.Schema.IDs.List(cells[i]); !isList {
			spelling.SkillSeparator = read.SeparatorIn(cells[i])
		}
	}
	return separator
}
