package table

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Format is how a table is written.
type Format struct {
	Encoding Encoding
	Gzip     bool
}

// Encoding is a kind of file.
type Encoding int

// The encodings. JSONLines is one object a row, keyed by column.
const (
	CSV Encoding = iota
	TSV
	JSONLines
	Parquet
	// PipedCSV is for this program to read back at once. It lets a text start as a formula does.
	PipedCSV
)

// Keeps reports whether a text is written unchanged, so that reading the file gives it back.
func (e Encoding) Keeps(text string) bool {
	switch e {
	case PipedCSV:
		return true
	case CSV, TSV:
		return !couldBeFormula(text)
	}
	return utf8.ValidString(text)
}

var encodings = map[string]Encoding{".tsv": TSV, ".tab": TSV, ".jsonl": JSONLines, ".ndjson": JSONLines,
	".json": JSONLines, ".parquet": Parquet, ".pq": Parquet}

// unwritten lists endings that promise a kind of file that no Encoding makes.
var unwritten = []string{".xlsx", ".xls", ".ods", ".feather", ".arrow", ".pkl", ".zip", ".bz2", ".xz", ".zst"}

// FormatOf gives the format that a file's name promises. Any name that promises none gets CSV.
func FormatOf(path string) (Format, error) {
	name, gzipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	if ending := filepath.Ext(name); slices.Contains(unwritten, ending) {
		return Format{}, fmt.Errorf("cannot write %s as %s: end its name in .csv, .tsv, .jsonl or .parquet, with "+
			".gz to compress it", path, ending)
	}
	return Format{encodings[filepath.Ext(name)], gzipped}, nil
}
