package format

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// IsMissing knows how R, pandas, SQL, spreadsheets and DataShop write an empty cell.
func IsMissing(cell string) bool {
	switch cell {
	case "", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL", `\N`:
		return true
	}
	return false
}

// ParseDigits reads a whole number of up to 18 digits, much faster than a failing strconv call.
func ParseDigits(text string) (n int64, ok bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, len(text) > 0 && len(text) <= 18
}

// thousandsOrDecimal is a number like 38,976, which has two readings.
var thousandsOrDecimal = regexp.MustCompile(`^-?[1-9]\d{0,2},\d{3}$`)

// parseNumber reads a finite number with a decimal point or comma.
func parseNumber(text string) (float64, bool) {
	if n, ok := ParseDigits(text); ok {
		return float64(n), true
	}
	for i := range len(text) {
		c := text[i]
		sign := (c == '-' || c == '+') && (i == 0 || text[i-1]|' ' == 'e')
		if c-'0' > 9 && c != '.' && c != ',' && c|' ' != 'e' && !sign {
			return 0, false
		}
	}
	if strings.Contains(text, ",") {
		if thousandsOrDecimal.MatchString(text) {
			return 0, false
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

func isNumber(text string) bool {
	_, ok := parseNumber(text)
	return ok
}

// parseWhole reads a whole number, also as 12.0.
func parseWhole(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	n, ok := parseNumber(text)
	return int64(n), ok && n == math.Trunc(n) && math.Abs(n) < 1<<53
}

// outcomeWords include DataShop's, where asking for a hint is a wrong answer, and what spreadsheets
// in other languages write for true and false.
var outcomeWords = func() map[string]Outcome {
	words := map[string]Outcome{}
	for outcome, list := range []string{
		Wrong: `false f incorrect wrong no n fail failed failure partial hint initial_hint hint_level_change
			error bug falsch faux falso onwaar`,
		Right:      `true t correct right yes y pass passed success ok wahr vrai verdadero verdadeiro vero waar`,
		Unanswered: `unanswered unknown study ungraded`,
	} {
		for _, word := range strings.Fields(list) {
			words[word], words[strings.ToUpper(word)] = Outcome(outcome), Outcome(outcome)
			words[strings.ToUpper(word[:1])+word[1:]] = Outcome(outcome)
		}
	}
	return words
}()

// scoreSlack forgives a sum of parts that falls short by rounding, like 0.9999999999999999.
const scoreSlack = 1e-9

// grader turns cells into outcomes.
type grader struct {
	pass    *float64 // nil: scores run from 0 to 1, and only 1 is right
	partial int      // scores between 0 and 1 that were counted wrong
}

func (g *grader) outcome(cell string) (Outcome, error) {
	if IsMissing(cell) {
		return Unanswered, nil
	}
	number, percent := strings.CutSuffix(cell, "%")
	score, ok := parseNumber(strings.TrimSpace(number))
	if !ok {
		outcome, known := outcomeWords[cell]
		if !known {
			outcome, known = outcomeWords[strings.ToLower(cell)]
		}
		if !known {
			return 0, fmt.Errorf("%s is not an outcome: write 0 or 1, true or false, correct or incorrect, or a score", Quote(cell))
		}
		return outcome, nil
	}
	pass := 1.0
	if g.pass != nil {
		pass = *g.pass
	}
	if percent && pass <= 1 {
		score /= 100
	}
	switch {
	case g.pass == nil && (score < 0 || score > 1+scoreSlack):
		return 0, fmt.Errorf("the score %s is not between 0 and 1: give the lowest score that is right with --pass-score", Quote(cell))
	case score >= pass-scoreSlack:
		return Right, nil
	case g.pass == nil && score > 0:
		g.partial++
	}
	return Wrong, nil
}

func newGrader(o Options) grader {
	return grader{pass: cmp.Or(o.Spelling.PassScore, o.Trained.Spelling.PassScore)}
}

const listElement = `-?[\d.]+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	listElementPattern = regexp.MustCompile(listElement)
	listPattern        = regexp.MustCompile(`^\[\s*(?:(?:` + listElement + `)(?:[\s,]+(?:` + listElement + `))*)?\s*\]$`)
)

// bracketedList splits a list of numbers or quoted strings as JSON, Python or NumPy writes it.
func bracketedList(cell string) ([]string, bool) {
	if !strings.HasPrefix(cell, "[") || !listPattern.MatchString(cell) {
		return nil, false
	}
	list := listElementPattern.FindAllString(cell, -1)
	for i, element := range list {
		if element[0] == '"' || element[0] == '\'' {
			inner := element[1 : len(element)-1]
			if unquoted, err := strconv.Unquote(`"` + strings.ReplaceAll(inner, `\'`, `'`) + `"`); err == nil && strings.Contains(inner, `\`) {
				inner = unquoted
			}
			list[i] = inner
		}
	}
	return list, true
}

// Messages show this much of users' text.
const (
	quotedBytes = 60
	quotedNames = 30
)

// Quote shows a user's text in a message.
func Quote(text string) string {
	if len(text) > quotedBytes {
		return strconv.Quote(strings.ToValidUTF8(text[:quotedBytes], "")) + "..."
	}
	return strconv.Quote(text)
}

func quoteAll(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), quotedNames)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > quotedNames {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-quotedNames))
	}
	return strings.Join(quoted, ", ")
}
