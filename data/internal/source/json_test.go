package source

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

// FuzzObjects reads back what encoding/json writes, a byte at a time, beside what Python adds to it.
func FuzzObjects(f *testing.F) {
	f.Add(`}"{`, `\`, true)
	f.Add("NaN", "Infinity\n", false)
	f.Fuzz(func(t *testing.T, a, b string, inArray bool) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) {
			t.Skip("JSON holds only UTF-8")
		}
		written, _ := json.MarshalIndent(map[string]any{"a": a, "in": map[string]string{"b": b}}, "", " ")
		object := `{"n": NaN, "m": -Infinity,` + string(written[1:])
		text := object + "\n" + object
		if inArray {
			text = "[" + object + "," + object + "]"
		}
		rows, err := openObjects(iotest.OneByteReader(strings.NewReader(text)))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		for _, want := range [][]string{{"a", "m", "n", "in.b"}, {a, "", "", b}, {a, "", "", b}} {
			if got, err := rows.Next(); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%q: read %q, %v; want %q", text, got, err, want)
			}
		}
		if row, err := rows.Next(); !errors.Is(err, io.EOF) {
			t.Fatalf("%q: an extra row %q, %v", text, row, err)
		}
	})
}
