package table

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"
)

func (t Table) writeText(ctx context.Context, w io.Writer, encoding Encoding) error {
	leads := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		switch {
		case i > 0 && encoding == TSV:
			leads[i] = "\t"
		case i > 0:
			leads[i] = ","
		case encoding == JSONLines:
			leads[i] = "{"
		}
		if encoding == JSONLines {
			leads[i] += strconv.Quote(column.Name) + ":"
		}
	}
	fresh := func() *textRows {
		return &textRows{json: encoding == JSONLines, piped: encoding == PipedCSV, leads: leads}
	}
	write := func(rows *textRows) error {
		_, err := w.Write(rows.text)
		return err
	}
	if header := fresh(); !header.json {
		for _, column := range t.Columns {
			header.Text(column.Name)
		}
		if err := write(header); err != nil {
			return err
		}
	}
	return fillAll(ctx, t, fresh, write)
}

type textRows struct {
	json, piped bool
	// leads holds what goes before each column's cell.
	leads  []string
	column int
	text   []byte
}

func (r *textRows) begin() { r.text = append(r.text, r.leads[r.column]...) }

func (r *textRows) end() {
	r.column++
	if r.column < len(r.leads) {
		return
	}
	if r.json {
		r.text = append(r.text, '}')
	}
	r.column = 0
	r.text = append(r.text, '\n')
}

// Text adds a user's text, in a form that no spreadsheet runs as a formula.
func (r *textRows) Text(text string) {
	r.begin()
	switch plain := isPlain(text); {
	case !r.json && plain:
		r.text = append(r.text, text...)
	case !r.json:
		r.text = append(r.text, r.csvCell(text)...)
	case plain:
		r.text = append(append(append(r.text, '"'), text...), '"')
	default:
		quoted, _ := json.Marshal(text) // a string always marshals
		r.text = append(r.text, quoted...)
	}
	r.end()
}

func (r *textRows) Int(n int64) {
	r.begin()
	r.text = strconv.AppendInt(r.text, n, 10)
	r.end()
}

func (r *textRows) Float(x float64) { r.float(x, 64) }

// Probability adds the fewest digits that give p back.
func (r *textRows) Probability(p float32) { r.float(float64(p), 32) }

func (r *textRows) float(x float64, bits int) {
	r.begin()
	r.text = strconv.AppendFloat(r.text, x, 'f', -1, bits)
	r.end()
}

func (r *textRows) Time(t time.Time) { r.Text(t.UTC().Format(time.RFC3339Nano)) }

func (r *textRows) Empty() {
	r.begin()
	if r.json {
		r.text = append(r.text, "null"...)
	}
	r.end()
}

// isPlain is true of the usual id, which neither format needs to change.
func isPlain(text string) bool {
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', c == '.', c == ':',
			c == '-' && i > 0:
		default:
			return false
		}
	}
	return true
}

func (r *textRows) csvCell(text string) string {
	if !r.piped && couldBeFormula(text) {
		text = "'" + text
	}
	// Some spreadsheets split at semicolons and tabs too.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// couldBeFormula is false of a negative number, and of a list of whole numbers.
func couldBeFormula(text string) bool {
	if digits, negative := strings.CutPrefix(text, "-"); negative && digits != "" &&
		strings.Trim(strings.ReplaceAll(digits, ",-", ","), "0123456789,") == "" {
		return false
	}
	return strings.IndexAny(text, "\t\r\n") == 0 || strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0
}
