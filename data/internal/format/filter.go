package format

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// words are values that cells are held against. They match in any letter case, 1 matches 1.0, * any text,
// and an empty word any empty cell.
type words []word

type word struct {
	text     string
	number   float64
	isNumber bool
	pattern  *regexp.Regexp
}

func newWords(texts ...string) (list words) {
	for _, text := range texts {
		w := word{text: strings.TrimSpace(text)}
		if w.number, w.isNumber = parseNumber(w.text); strings.Contains(text, "*") && utf8.ValidString(text) && w.text != "*" {
			w.pattern = regexp.MustCompile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(w.text), `\*`, ".*") + `$`)
		}
		list = append(list, w)
	}
	return list
}

func (list words) has(cell string) bool {
	for i := range list {
		w := &list[i]
		if strings.EqualFold(w.text, cell) || w.text == "" && IsMissing(cell) || w.pattern != nil && w.pattern.MatchString(cell) {
			return true
		}
		if w.isNumber {
			if n, ok := parseNumber(cell); ok && n == w.number {
				return true
			}
		}
	}
	return false
}

// SplitWords cuts a flag's value at its commas. Quotes keep a comma within a word.
func SplitWords(list string) []string {
	reader := csv.NewReader(strings.NewReader(list))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	if words, err := reader.Read(); err == nil {
		return words
	}
	return []string{list}
}

// condition keeps the rows whose cell in a column is one of some values, or none of them.
type condition struct {
	column  string
	values  []string
	negated bool
	reason  Reason
	// firstScored narrows the values to the first whose rows have outcomes. It is for systems that record
	// one answer as several events.
	firstScored bool
}

// parseCondition reads one of Rules.Where.
func parseCondition(text string) (condition, error) {
	name, values, found := strings.Cut(text, "=")
	name, negated := strings.CutSuffix(name, "!")
	if name = strings.TrimSpace(name); !found || name == "" || strings.ContainsAny(name[len(name)-1:], "<>") {
		return condition{}, fmt.Errorf("--where %s: write COLUMN=VALUE or COLUMN!=VALUE, with commas between several values", Quote(text))
	}
	return condition{column: name, values: SplitWords(strings.TrimPrefix(values, "=")), negated: negated}, nil
}

// filter is a condition on a layout's column.
type filter struct {
	place   int
	values  words
	negated bool
	reason  Reason
}

// addFilters takes the user's conditions, and the format's unless they are on its column.
func (l *layout) addFilters(o Options) {
	for _, text := range o.rules().Where {
		c, _ := parseCondition(text) // Options.checked has refused any other
		if !l.addFilter(c) && o.Rules.Where != nil {
			l.fail(l.noSuchColumn("--where " + text))
		}
	}
	own := l.format.keep
	if !slices.ContainsFunc(l.filters, func(f filter) bool { return slices.Contains(l.find(own.column), f.place) }) {
		l.addFilter(own)
	}
}

func (l *layout) addFilter(c condition) bool {
	found := l.find(c.column)
	if len(found) != 1 {
		return false
	}
	if c.firstScored && l.has(correctRole) {
		var scored []string
		for row, outcome := range l.sampleOf(correctRole) {
			if events := l.all[found[0]].sample; isFilled(outcome) && row < len(events) {
				scored = append(scored, events[row])
			}
		}
		if i := slices.IndexFunc(c.values, func(value string) bool { return slices.Contains(scored, value) }); i >= 0 {
			c.values = c.values[i : i+1]
		}
	}
	l.filters = append(l.filters, filter{found[0], newWords(c.values...), c.negated, cmp.Or(c.reason, Filtered)})
	return true
}

// filteredOut says why the current row is left out, or returns "".
func (t *table) filteredOut() Reason {
	for i := range t.filters {
		if f := &t.filters[i]; f.values.has(trim(t.row[f.place])) == f.negated {
			return f.reason
		}
	}
	return ""
}
