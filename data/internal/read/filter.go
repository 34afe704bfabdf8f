package read

import (
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Words are values that cells are held against. They match in any letter case, 1 matches 1.0, * any text,
// and an empty word any empty cell.
type Words []word

type word struct {
	text     string
	number   float64
	isNumber bool
	pattern  *regexp.Regexp
	sealed   bool
}

// NewWords prepares texts for Has.
func NewWords(texts ...string) (list Words) {
	for _, text := range texts {
		w := word{text: strings.TrimSpace(text), sealed: sealedWord.MatchString(text)}
		w.number, w.isNumber = ParseNumber(w.text)
		if strings.Contains(text, "*") && utf8.ValidString(text) && w.text != "*" {
			w.pattern = regexp.MustCompile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(w.text), `\*`, ".*") + `$`)
		}
		list = append(list, w)
	}
	return list
}

// Has reports whether a cell matches any of the words.
func (list Words) Has(cell string) bool {
	sealed := ""
	for i := range list {
		w := &list[i]
		if w.sealed && sealed == "" {
			sealed = seal(cell)
		}
		if w.sealed && w.text == sealed {
			return true
		}
		if strings.EqualFold(w.text, cell) || w.text == "" && IsMissing(cell) ||
			w.pattern != nil && w.pattern.MatchString(cell) {
			return true
		}
		if w.isNumber {
			if n, ok := ParseNumber(cell); ok && n == w.number {
				return true
			}
		}
	}
	return false
}

var sealedWord = regexp.MustCompile(`^sha256:[0-9a-f]{16}$`)

// seal gives a hash that is the same for texts that match.
func seal(text string) string {
	if n, ok := ParseNumber(text); ok {
		text = strconv.FormatFloat(n, 'g', -1, 64)
	}
	sum := sha256.Sum256([]byte(strings.ToLower(text)))
	return "sha256:" + hex.EncodeToString(sum[:8])
}

// SealWords rewrites a list for SplitWords with hashes, which match the same cells. A pattern stays as it is.
func SealWords(list string) string {
	var texts []string
	for _, w := range NewWords(SplitWords(list)...) {
		if w.text == "" || w.pattern != nil || w.sealed {
			texts = append(texts, `"`+strings.ReplaceAll(w.text, `"`, `""`)+`"`)
		} else {
			texts = append(texts, `"`+seal(w.text)+`"`)
		}
	}
	return strings.Join(texts, ",")
}

// SplitWords cuts a list at its commas. Quotes keep a comma within a word.
func SplitWords(list string) []string {
	reader := csv.NewReader(strings.NewReader(list))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	if words, err := reader.Read(); err == nil {
		return words
	}
	return []string{list}
}

// Condition holds for a row whose cell is one of some values or, if it is Negated, none of them. The cell of a
// column that the table lacks is empty.
type Condition struct {
	Columns Columns
	Values  Words
	Negated bool
}

// Drop leaves out the rows that meet all of its conditions.
type Drop struct {
	When   []Condition
	Reason Reason
}

func (t *table) meets(c *Condition) bool { return c.Values.Has(t.firstFilled(c.Columns)) != c.Negated }

// dropped says why the current row is left out, or returns "".
func (t *table) dropped() Reason {
	for _, drop := range t.Drops {
		met := 0
		for met < len(drop.When) && t.meets(&drop.When[met]) {
			met++
		}
		if met == len(drop.When) {
			return drop.Reason
		}
	}
	return ""
}
