package source

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// FuzzDelimited reads back what encoding/csv writes, a byte at a time.
func FuzzDelimited(f *testing.F) {
	f.Add("a", "b,c", `say "hi"`, true)
	f.Add("", " x ", "two\nlines", false)
	f.Add(`"`, "\xff;", "\n\n", true)
	f.Fuzz(func(t *testing.T, a, b, c string, crlf bool) {
		if strings.Contains(a+b+c, "\r") {
			t.Skip("a carriage return in a cell is read as a line feed")
		}
		want := [][]string{{a, b, c}, {c, a, b}}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.UseCRLF = crlf
		if err := w.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		rows := &delimited{lines: newLines(iotest.OneByteReader(strings.NewReader(text.String()))), delimiter: ','}
		for _, row := range want {
			if got, err := rows.Next(); err != nil || !slices.Equal(got, row) {
				t.Fatalf("%q: read %q, %v; want %q", text.String(), got, err, row)
			}
		}
		if row, err := rows.Next(); !errors.Is(err, io.EOF) {
			t.Fatalf("%q: an extra row %q, %v", text.String(), row, err)
		}
	})
}
