package table

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

func written(t *testing.T, encoding Encoding, texts ...string) *bytes.Buffer {
	var out bytes.Buffer
	table := Table{[]Column{{"id", Text}, {"n", Int}, {"none", Float}}, len(texts), func(block int, rows Rows) {
		rows.Text(texts[block])
		rows.Int(int64(block))
		rows.Empty()
	}}
	if err := table.Write(t.Context(), &out, Format{Encoding: encoding}); err != nil {
		t.Fatal(err)
	}
	return &out
}

func TestFormulasStayText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", " =a": "' =a", "\t=a": "\"'\t=a\"",
		"-1+1": "'-1+1", "-": "'-",
		"a;=b": `"a;=b"`, `a"b`: `"a""b"`, "-12": "-12", "a=b": "a=b", "é": "é", "": "",
	} {
		if got := written(t, CSV, text).String(); got != "id,n,none\n"+want+",0,\n" {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAnyTextReadsBackInOrder(t *testing.T) {
	rng, letters := rand.New(rand.NewPCG(1, 1)), []rune("a1-=,;\"'\\\n\t é<\x01")
	texts := make([]string, 2000)
	for i := range texts {
		for range rng.IntN(5) {
			texts[i] += string(letters[rng.IntN(len(letters))])
		}
	}
	records, err := csv.NewReader(written(t, CSV, texts...)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(written(t, JSONLines, texts...).String(), "\n")
	for i, text := range texts {
		if cell := records[i+1][0]; cell != text && cell != "'"+text ||
			strings.HasPrefix(strings.TrimSpace(cell), "=") {
			t.Fatalf("%q became the cell %q", text, cell)
		}
		var row map[string]any
		if err := json.Unmarshal([]byte(lines[i]), &row); err != nil || row["id"] != text || row["n"] != float64(i) ||
			row["none"] != nil {
			t.Fatalf("%q became the line %s (%v)", text, lines[i], err)
		}
	}
}

func TestAnInterruptedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Table{[]Column{{"n", Int}}, 100, func(int, Rows) { cancel() }}.Save(ctx, path, Format{})
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); err == nil || string(content) != "old" || len(files) != 1 {
		t.Errorf("error %v, content %q, files %v", err, content, files)
	}
}

func TestParquetKeepsTypesOrderAndEmptyCells(t *testing.T) {
	type row struct {
		ID    string    `parquet:"id"`
		Count *int64    `parquet:"count"`
		At    time.Time `parquet:"at,timestamp(millisecond)"`
		X     float64   `parquet:"x"`
		P     float32   `parquet:"p"`
	}
	want := []row{{"=007", new(int64(0)), time.UnixMilli(1700000000123).UTC(), 0.1, 0.3},
		{"", nil, time.UnixMilli(0).UTC(), 0, 0}}
	var out bytes.Buffer
	err := Table{[]Column{{"id", Text}, {"count", Int}, {"at", Time}, {"x", Float}, {"p", Probability}}, len(want),
		func(block int, rows Rows) {
			r := want[block]
			rows.Text(r.ID)
			if r.Count == nil {
				rows.Empty()
			} else {
				rows.Int(*r.Count)
			}
			rows.Time(r.At)
			rows.Float(r.X)
			rows.Probability(r.P)
		}}.Write(t.Context(), &out, Format{Encoding: Parquet})
	got, readErr := parquet.Read[row](bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil || readErr != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v (%v, %v)", got, err, readErr)
	}
}
