package read

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// IsMissing knows how R, pandas, SQL, spreadsheets and DataShop write an empty cell.
func IsMissing(cell string) bool {
	switch cell {
	case "", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL", `\N`:
		return true
	}
	return false
}

// IsFilled is the opposite of IsMissing.
func IsFilled(cell string) bool { return !IsMissing(cell) }

// dash is how people and gradebooks write that there is nothing.
const dash = "-"

// PlainName keeps a name's letters and digits, in lower case: "User ID" is user_id.
func PlainName(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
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

// ParseNumber reads a finite number with a decimal point or comma.
func ParseNumber(text string) (float64, bool) {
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

// IsNumber reports whether ParseNumber reads a text.
func IsNumber(text string) bool {
	_, ok := ParseNumber(text)
	return ok
}

// ParseWhole reads a whole number, also as 12.0.
func ParseWhole(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	n, ok := ParseNumber(text)
	return int64(n), ok && n == math.Trunc(n) && math.Abs(n) < 1<<53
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

// QuoteAll shows a list of names, as far as a message has room.
func QuoteAll(names []string) string { return QuoteSome(names, quotedNames) }

// QuoteSome shows the first names of a list, and counts the rest.
func QuoteSome(names []string, most int) string {
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
