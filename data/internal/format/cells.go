package format

import (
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

func quoteAll(names []string) string { return quoteSome(names, quotedNames) }

func quoteSome(names []string, most int) string {
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
