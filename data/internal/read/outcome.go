package read

import (
	"cmp"
	"slices"
	"strings"

	"cldkt-gpu/internal/option"
)

// outcomeWords include DataShop's, where asking for a hint is a wrong answer, and what spreadsheets
// in other languages write for true and false.
var outcomeWords = func() map[string]Outcome {
	words := map[string]Outcome{}
	for outcome, list := range []string{
		Wrong: `false f incorrect wrong no n fail failed failure partial hint initial_hint hint_level_change
			error bug falsch faux falso onwaar`,
		Right:      `true t correct right yes y pass passed success ok wahr vrai verdadero verdadeiro vero waar`,
		Unanswered: `unanswered unknown study ungraded none - --`,
	} {
		for _, word := range strings.Fields(list) {
			words[word], words[strings.ToUpper(word)] = Outcome(outcome), Outcome(outcome)
			words[strings.ToUpper(word[:1])+word[1:]] = Outcome(outcome)
		}
	}
	return words
}()

func outcomeWord(cell string) (Outcome, bool) {
	outcome, known := outcomeWords[cell]
	if !known {
		outcome, known = outcomeWords[strings.ToLower(cell)]
	}
	return outcome, known
}

// IsRightOrWrong reports whether a cell is an outcome on no scale but the plain one.
func IsRightOrWrong(cell string) bool {
	s, isScore := parseScore(cell)
	_, isWord := outcomeWord(cell)
	return isWord || isScore && (s.hasFull || s.value >= 0 && s.value <= 1 || s.value == -1)
}

// IsScore reports whether a cell is an outcome on any scale.
func IsScore(cell string) bool { return IsNumber(cell) || IsRightOrWrong(cell) }

// score is a number, and its full marks if the cell gives them, as in 50% and 1.00 / 2.
type score struct {
	value, full float64
	hasFull     bool
}

func parseScore(cell string) (s score, ok bool) {
	s.value, ok = ParseNumber(cell)
	if ok {
		return s, true
	}
	value, full, _ := strings.Cut(strings.Replace(cell, "%", "/100", 1), "/")
	s.full, s.hasFull = ParseNumber(trim(full))
	if s.hasFull && strings.Trim(value, "- ") == "" {
		return score{hasFull: true}, true // not marked, and so worth nothing
	}
	s.value, ok = ParseNumber(trim(value))
	return s, ok && s.hasFull
}

// scoreSlack forgives a sum of parts that falls short by rounding, like 0.9999999999999999.
const scoreSlack = 1e-9

// Grading says which outcomes are right.
type Grading struct {
	// Pass is the lowest score that is right. Without it, scores run from 0 to 1, and only 1 is right.
	Pass              *float64
	Right, NoResponse []string
	BlankIsWrong      bool
	// Signed says that scores run from -1.
	Signed bool
}

// Grades is what grading met that a user should hear of.
type Grades struct {
	Outcomes          [Unanswered + 1]int
	Partial, MinusOne int
	// FailingBits counts the scores of 0, and of 1, that were under the pass mark.
	FailingBits [2]int
	// NotRight has some of the values that were held against the words for right.
	NotRight []string
}

// grader turns a table's cells into outcomes.
type grader struct {
	Grading
	*Grades
	right, noResponse Words
	// plain says that 1 and 0 are right and wrong, whatever else is.
	plain bool
}

func newGrader(grading Grading, grades *Grades) grader {
	g := grader{Grading: grading, Grades: grades}
	g.right, g.noResponse = NewWords(grading.Right...), NewWords(grading.NoResponse...)
	g.plain = g.Pass == nil && g.right == nil && !g.noResponse.Has("0") && !g.noResponse.Has("1")
	return g
}

// outcome grades a cell. Full is its question's marks, or 0.
func (g *grader) outcome(cell string, full float64) (Outcome, error) {
	switch {
	case len(cell) == 1 && cell[0]-'0' <= 1 && g.plain && full == 0:
		return cell[0] - '0', nil
	case IsMissing(cell) && !g.BlankIsWrong, g.noResponse.Has(cell):
		return Unanswered, nil
	case IsMissing(cell):
		return Wrong, nil
	case g.right.Has(cell):
		return Right, nil
	case g.right != nil:
		const shown = 8
		if len(g.NotRight) < shown && !slices.Contains(g.NotRight, cell) {
			g.NotRight = append(g.NotRight, strings.Clone(cell))
		}
		return Wrong, nil
	}
	if s, ok := parseScore(cell); ok {
		if !s.hasFull && full != 0 {
			s.full, s.hasFull = full, true
		}
		return g.judge(s, cell)
	}
	if outcome, known := outcomeWord(cell); known {
		return outcome, nil
	}
	return 0, option.Errorf(
		"%s is not an outcome: say which values are right with {Right} WORD and which mean no response with "+
			"{NoResponse} WORD, or compare two columns with {Columns} answer=NAME,answer_key=NAME", Quote(cell))
}

// judge holds a score to the pass mark, which up to 1 is a share of any full marks.
func (g *grader) judge(s score, cell string) (Outcome, error) {
	pass := *cmp.Or(g.Pass, new(1.0))
	if s.hasFull && s.full <= 0 {
		return Unanswered, nil
	} else if s.hasFull && pass <= 1 {
		s.value /= s.full
	}
	switch {
	case g.Signed && g.Pass == nil && s.value < 0:
		return Wrong, nil
	case g.Pass == nil && !s.hasFull && s.value == -1:
		g.MinusOne++
		return Unanswered, nil
	case g.Pass == nil && !s.hasFull && (s.value < 0 || s.value > 1+scoreSlack):
		return 0, option.Errorf(
			"the score %s is not between 0 and 1: give the lowest score that is right with {PassScore} or, "+
				"if it means no response, give {NoResponse}=%s", Quote(cell), cell)
	case s.value >= pass-scoreSlack:
		return Right, nil
	case g.Pass == nil && s.value > 0:
		g.Partial++
	case s.value == 0 || s.value == 1:
		g.FailingBits[int(s.value)]++
	}
	return Wrong, nil
}

// compare grades an answer by its key.
func (g *grader) compare(answer, key string) Outcome {
	switch {
	case IsMissing(key), IsMissing(answer) && !g.BlankIsWrong, g.noResponse.Has(answer):
		return Unanswered
	case strings.EqualFold(answer, key), strings.EqualFold(TidyIDs.Spell(answer), TidyIDs.Spell(key)):
		return Right
	}
	return Wrong
}
