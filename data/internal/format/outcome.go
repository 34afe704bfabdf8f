package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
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

// isRightOrWrong reports whether a cell is an outcome on no scale but the plain one.
func isRightOrWrong(cell string) bool {
	s, isScore := parseScore(cell)
	_, isWord := outcomeWord(cell)
	return isWord || isScore && (s.hasFull || s.value >= 0 && s.value <= 1 || s.value == -1)
}

func isScore(cell string) bool { return isNumber(cell) || isRightOrWrong(cell) }

// score is a number, and its full marks if the cell gives them, as in 50% and 1.00 / 2.
type score struct {
	value, full float64
	hasFull     bool
}

func parseScore(cell string) (s score, ok bool) {
	if s.value, ok = parseNumber(cell); ok {
		return s, true
	}
	value, full, _ := strings.Cut(strings.Replace(cell, "%", "/100", 1), "/")
	if s.full, s.hasFull = parseNumber(trim(full)); s.hasFull && strings.Trim(value, "- ") == "" {
		return score{hasFull: true}, true // not marked, and so worth nothing
	}
	s.value, ok = parseNumber(trim(value))
	return s, ok && s.hasFull
}

// scoreSlack forgives a sum of parts that falls short by rounding, like 0.9999999999999999.
const scoreSlack = 1e-9

// grader turns a table's cells into outcomes.
type grader struct {
	pass              *float64 // nil: scores run from 0 to 1, and only 1 is right
	right, noResponse words
	blankIsWrong      bool
	// plain says that 1 and 0 are right and wrong, whatever else is.
	plain bool
	*tally
}

// tally is what graders met that a user should hear of.
type tally struct {
	outcomes          [Unanswered + 1]int
	partial, minusOne int
	notRight          []string // some of the values that were held against words for right
}

func newGrader(l *layout, o Options, t *tally) grader {
	rules, own := o.rules(), l.format.rules
	g := grader{pass: o.passScore(), noResponse: newWords(slices.Concat(rules.NoResponse, own.NoResponse)...),
		blankIsWrong: rules.BlankIsWrong || own.BlankIsWrong, tally: t}
	if g.pass == nil || o.Spelling.PassScore == nil && o.Trained.Format != l.format.name {
		g.pass = cmp.Or(l.format.passScore, g.pass)
	}
	// The words of training are of its own column, and a later file may well have been written by a program.
	if trained := o.Trained.Columns[correctRole.String()]; o.Rules.Right == nil && !sameName(trained)(l.name(correctRole)) {
		rules.Right = nil
	} else if o.Rules.Right == nil && rules.Right != nil && !slices.ContainsFunc(rules.Right, isScore) {
		rules.Right = slices.Concat(rules.Right, []string{"1", "true"})
	}
	g.right = newWords(rules.Right...)
	g.plain = g.pass == nil && g.right == nil && !g.noResponse.has("0") && !g.noResponse.has("1")
	return g
}

// outcome grades a cell. Full is its question's marks, or 0.
func (g *grader) outcome(cell string, full float64) (Outcome, error) {
	switch {
	case len(cell) == 1 && cell[0]-'0' <= 1 && g.plain && full == 0:
		return cell[0] - '0', nil
	case IsMissing(cell) && !g.blankIsWrong, g.noResponse.has(cell):
		return Unanswered, nil
	case IsMissing(cell):
		return Wrong, nil
	case g.right.has(cell):
		return Right, nil
	case g.right != nil:
		const shown = 8
		if len(g.notRight) < shown && !slices.Contains(g.notRight, cell) {
			g.notRight = append(g.notRight, strings.Clone(cell))
		}
		return Wrong, nil
	}
	if s, ok := parseScore(cell); ok {
		if !s.hasFull && full > 0 {
			s.full, s.hasFull = full, true
		}
		return g.judge(s, cell)
	}
	if outcome, known := outcomeWord(cell); known {
		return outcome, nil
	}
	return 0, fmt.Errorf("%s is not an outcome: say which values are right with --right WORD and which mean no response with "+
		"--no-response WORD, or compare two columns with --columns answer=NAME,answer_key=NAME", Quote(cell))
}

// judge holds a score to the pass mark, which up to 1 is a share of any full marks.
func (g *grader) judge(s score, cell string) (Outcome, error) {
	pass := *cmp.Or(g.pass, new(1.0))
	if s.hasFull && s.full <= 0 {
		return Unanswered, nil
	} else if s.hasFull && pass <= 1 {
		s.value /= s.full
	}
	switch {
	case g.pass == nil && !s.hasFull && s.value == -1:
		g.minusOne++
		return Unanswered, nil
	case g.pass == nil && !s.hasFull && (s.value < 0 || s.value > 1+scoreSlack):
		return 0, fmt.Errorf("the score %s is not between 0 and 1: give the lowest score that is right with --pass-score or, "+
			"if it means no response, give --no-response=%s", Quote(cell), cell)
	case s.value >= pass-scoreSlack:
		return Right, nil
	case g.pass == nil && s.value > 0:
		g.partial++
	}
	return Wrong, nil
}

// compare grades an answer by its key.
func (g *grader) compare(answer, key string) Outcome {
	switch {
	case IsMissing(key), IsMissing(answer) && !g.blankIsWrong, g.noResponse.has(answer):
		return Unanswered
	case strings.EqualFold(answer, key), strings.EqualFold(TidyIDs.key(answer), TidyIDs.key(key)):
		return Right
	}
	return Wrong
}

// findings refuses outcomes that the whole log leaves in doubt, or says how they were taken. A later log
// may be too short to show anything, and is read as the trained one was.
func (t *tally) findings(o Options) (notes []string, err error) {
	if t.minusOne > 0 {
		if t.outcomes[Wrong] == 0 && !o.isTrained() {
			return nil, errors.New("the outcomes hold -1 and no 0: give --pass-score 1 if -1 is a wrong answer, or --no-response=-1 if it is none")
		}
		notes = append(notes, "an outcome of -1 is taken for no response; if it is a wrong answer, give --pass-score 1")
	}
	if o.rules().Right != nil && t.notRight != nil {
		if t.outcomes[Right] == 0 && !o.isTrained() {
			return nil, fmt.Errorf("--right %s: no outcome is that; they include %s", strings.Join(o.Rules.Right, ","), quoteAll(t.notRight))
		}
		notes = append(notes, fmt.Sprintf("outcomes such as %s count as wrong; name any that means no response with --no-response", quoteAll(t.notRight)))
	}
	return notes, nil
}
