package tensorfile

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	sample = Format{Kind: "sample", Version: 2}
	values = []float32{1, -2.5, 3e-40, 4, 5, math.MaxFloat32}
)

func write(t *testing.T, note string) (path string, content []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	err := sample.Write(path, Contents{Records: map[string]any{"note": note},
		Matrices: map[string]Matrix{"a": {2, 3, values}, "b": {1, 1, values[:1]}, "empty": {0, 3, nil}}})
	if err == nil {
		content, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path, content
}

// read reports whether the file opens, and fails the test if it then holds anything but what write wrote.
func read(t *testing.T, f Format, path, note string) error {
	t.Helper()
	file, err := f.Read(path)
	got, gotNote := make([]float32, 6), ""
	if err == nil {
		err = file.Fill(Contents{Records: map[string]any{"note": &gotNote},
			Matrices: map[string]Matrix{"a": {2, 3, got}}})
	}
	if err == nil && (!slices.Equal(got, values) || gotNote != note) {
		t.Errorf("read %v and %q", got, gotNote)
	}
	return err
}

// The layout is checked here by hand, against the format's description and not through the library.
func TestFilesFollowTheSpecification(t *testing.T) {
	for length := range 8 {
		note := "é\"<\n" + strings.Repeat("x", length)
		path, content := write(t, note)
		size := binary.LittleEndian.Uint64(content)
		text, buffer := content[8:8+size], content[8+size:]
		if size%8 != 0 || text[0] != '{' || !strings.HasSuffix(strings.TrimRight(string(text), " "), "}") {
			t.Fatalf("the header is not an object padded with spaces to 8 bytes: %q", text)
		}
		type tensor struct {
			Dtype   string
			Shape   [2]int
			Offsets [2]int `json:"data_offsets"`
		}
		var header struct {
			Metadata map[string]string `json:"__metadata__"`
			A, B     tensor
		}
		if err := json.Unmarshal(text, &header); err != nil {
			t.Fatal(err)
		}
		if header.A != (tensor{"F32", [2]int{2, 3}, [2]int{0, 24}}) || header.B.Offsets != [2]int{24, 28} ||
			len(buffer) != 28 ||
			header.Metadata["format_version"] != "2" ||
			math.Float32frombits(binary.LittleEndian.Uint32(buffer[4:])) != values[1] {
			t.Errorf("got %+v over % x", header, buffer)
		}
		if err := read(t, sample, path, note); err != nil {
			t.Error(err)
		}
	}
}

func TestNoCutOrFlippedBitChangesWhatIsRead(t *testing.T) {
	path, content := write(t, "note")
	try := func(content []byte) error {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return read(t, sample, path, "note")
	}
	for i := range content {
		if err := try(content[:i]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut to %d bytes: %v", i, err)
		}
		flipped := slices.Clone(content)
		flipped[i] ^= 1 << (i % 8)
		if err := try(flipped); err == nil && i >= len(content)-28 {
			t.Errorf("a flipped bit in byte %d went unnoticed", i)
		}
	}
}

func TestKindsAndVersions(t *testing.T) {
	path, _ := write(t, "")
	if err := read(t, Format{"sample", 3}, path, ""); err != nil {
		t.Errorf("a later program cannot read it: %v", err)
	}
	for f, want := range map[Format]string{{"sample", 1}: "version 2 and this program reads up to 1",
		{"model", 2}: "is not a model"} {
		if err := read(t, f, path, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", f, err, want)
		}
	}
}
