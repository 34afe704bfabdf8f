package table

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Rows collects cells, left to right. A row ends with its last column.
type Rows struct {
	format Format
	// leads holds what goes before each column's cell.
	leads  []string
	column int
	text   []byte
}

func (r *Rows) begin() { r.text = append(r.text, r.leads[r.column]...) }

func (r *Rows) end() {
	if r.column++; r.column < len(r.leads) {
		return
	}
	if r.format == JSONLines {
		r.text = append(r.text, '}')
	}
	r.column, r.text = 0, append(r.text, '\n')
}

// Text adds a user's text, in a form that no spreadsheet runs as a formula.
func (r *Rows) Text(text string) {
	r.begin()
	switch plain := isPlain(text); {
	case r.format == CSV && plain:
		r.text = append(r.text, text...)
	case r.format == CSV:
		r.text = append(r.text, csvCell(text)...)
	case plain:
		r.text = append(append(append(r.text, '"'), text...), '"')
	default:
		quoted, _ := json.Marshal(text) // a string always marshals
		r.text = append(r.text, quoted...)
	}
	r.end()
}

// Int adds a whole number.
func (r *Rows) Int(n int64) {
	r.begin()
	r.text = strconv.AppendInt(r.text, n, 10)
	r.end()
}

// Float adds a finite number.
func (r *Rows) Float(x float64) { r.float(x, 64) }

// Probability adds the fewest digits that give p back.
func (r *Rows) Probability(p float32) { r.float(float64(p), 32) }

func (r *Rows) float(x float64, bits int) {
	r.begin()
	r.text = strconv.AppendFloat(r.text, x, 'f', -1, bits)
	r.end()
}

// Empty adds a cell with no value.
func (r *Rows) Empty() {
	r.begin()
	if r.format == JSONLines {
		r.text = append(r.text, "null"...)
	}
	r.end()
}

// isPlain is true of the usual id, which neither format needs to change.
func isPlain(text string) bool {
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', c == '.', c == ':', c == '-' && i > 0:
		default:
			return false
		}
	}
	return true
}

func csvCell(text string) string {
	if couldBeFormula(text) {
		text = "'" + text
	}
	// Some spreadsheets split at semicolons and tabs too.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func couldBeFormula(text string) bool {
	if digits, negative := strings.CutPrefix(text, "-"); negative && digits != "" && strings.Trim(digits, "0123456789") == "" {
		return false
	}
	return strings.IndexAny(text, "\t\r\n") == 0 || strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0
}
