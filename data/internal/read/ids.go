package read

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"cldkt-gpu/internal/option"

	"golang.org/x/text/unicode/norm"
)

// IDRules says which spellings are one id. A model keeps those that it was trained under, since its
// vocabularies and its learners' saved states hold the ids that they gave.
type IDRules bool

const (
	// ExactIDs takes ids as they are written, and only square brackets for a list. All logs of 0.1.0 have it.
	ExactIDs IDRules = false
	// TidyIDs undoes what programs do to ids on the way into a file.
	TidyIDs IDRules = true
)

// Spell gives the one spelling of an id: with no spaces around it, respelled, and with its accents composed.
// Stored hashes are of this, so it cannot change.
func (rules IDRules) Spell(id string) string { return norm.NFC.String(rules.Respell(trim(id))) }

// EncodingAdvice goes with text that is not UTF-8.
func EncodingAdvice() string {
	return option.Sprintf("give the file's encoding, as in {Encoding} windows-1252")
}

// floatID is a whole number as a float is printed: 12.0, NumPy's 12. or R's 1e+05.
var floatID = regexp.MustCompile(`^-?(?:(?:0|[1-9]\d*)\.0*|[1-9](?:[.,](\d+))?[eE]\+(\d{1,3}))$`)

// Respell returns the usual spelling of an id that has no spaces around it.
func (rules IDRules) Respell(id string) string {
	id, _ = rules.Check(id)
	return id
}

// Check is Respell, with an error for a number that has lost digits and so may stand for several ids.
func (rules IDRules) Check(id string) (string, error) {
	numeric, plain := false, true
	for i := range len(id) {
		numeric, plain = numeric || id[i] == '.' || id[i] == '+', plain && id[i] < utf8.RuneSelf
	}
	if rules == ExactIDs || plain && !numeric {
		return id, nil
	}
	if !plain && utf8.ValidString(id) {
		id = cmp.Or(strings.TrimSpace(strings.Map(visible, id)), id)
	}
	if id[0]-'0' > 9 && id[0] != '-' {
		return id, nil
	}
	match := floatID.FindStringSubmatch(id)
	if match == nil {
		return id, nil
	}
	// Spreadsheets round a number of twelve digits or more when they show it with an exponent.
	const roundedFrom = 11
	n, _ := strconv.ParseFloat(strings.Replace(id, ",", ".", 1), 64)
	exponent, _ := strconv.Atoi(match[2])
	switch {
	case math.Abs(n) >= 1<<53, exponent >= roundedFrom && len(match[1]) < exponent:
		return id, option.Errorf("the id %s has been through a float and lost digits, so it may stand for several: "+
			"export the column as text, or give {ExactIDs} to take it as it is", Quote(id))
	case n != math.Trunc(n):
		return id, nil
	}
	return strconv.FormatInt(int64(n), 10), nil
}

// visible makes every kind of space the plain one, and drops the marks that take no room and join nothing.
func visible(c rune) rune {
	switch {
	case unicode.Is(unicode.Zs, c):
		return ' '
	case strings.ContainsRune("\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff", c):
		return -1
	}
	return c
}

// IsNoSkill also knows the -1 of EdNet and of pandas' category codes.
func (rules IDRules) IsNoSkill(name string) bool {
	return IsMissing(name) || rules == TidyIDs && (name == "-1" || name == "-1.0")
}
