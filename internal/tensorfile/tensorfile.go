// Package tensorfile stores named float32 matrices and JSON records as a safetensors file with a kind,
// a format version and a checksum.
package tensorfile

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sys/cpu"

	"cldkt-gpu/internal/atomicfile"
)

// Format is a kind of file, and the newest version of it that this program knows.
type Format struct {
	Kind    string
	Version int
}

// Matrix is a row-major tensor.
type Matrix struct {
	Rows, Cols int
	Values     []float32
}

// Contents points at values that a file holds: records, each as JSON under its key, and matrices.
type Contents struct {
	Records  map[string]any
	Matrices map[string]Matrix
	// Blobs holds bytes that are too many for a record.
	Blobs map[string]*[]byte
}

// Join gathers several Contents whose names all differ.
func Join(parts ...Contents) Contents {
	all := Contents{map[string]any{}, map[string]Matrix{}, map[string]*[]byte{}}
	for _, part := range parts {
		maps.Copy(all.Records, part.Records)
		maps.Copy(all.Matrices, part.Matrices)
		maps.Copy(all.Blobs, part.Blobs)
	}
	return all
}

// The metadata that every file has.
const kindKey, versionKey, checksumKey = "kind", "format_version", "sha256"

// maxHeader is the most bytes of header that safetensors readers take.
const maxHeader = 100_000_000

// Write replaces path with a complete, synced file, or leaves it as it was.
func (f Format) Write(path string, c Contents) error {
	metadata := map[string]string{kindKey: f.Kind, versionKey: strconv.Itoa(f.Version)}
	for key, record := range c.Records {
		text, err := json.Marshal(record)
		if err != nil {
			return fmt.Errorf("encoding %s: %w", key, err)
		}
		metadata[key] = string(text)
	}
	tensors := map[string]safetensors.TensorView{}
	for name, m := range c.Matrices {
		shape := []uint64{uint64(m.Rows), uint64(m.Cols)}
		view, err := safetensors.NewTensorView(safetensors.F32, shape, littleEndian(m.Values))
		if err != nil {
			return fmt.Errorf("encoding %s: %w", name, err)
		}
		tensors[name] = view
	}
	for name, blob := range c.Blobs {
		// any bytes fit that shape
		tensors[name], _ = safetensors.NewTensorView(safetensors.U8, []uint64{uint64(len(*blob))}, *blob)
	}
	metadata[checksumKey] = checksum(metadata, tensors)
	return atomicfile.Stream(path, func(w io.Writer) error {
		return safetensors.SerializeToWriter(tensors, metadata, &headerGuard{Writer: w})
	})
}

// littleEndian makes no copy where the machine's own order will do.
func littleEndian(values []float32) []byte {
	if cpu.IsBigEndian {
		raw, _ := binary.Append(nil, binary.LittleEndian, values) // floats always encode
		return raw
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// headerGuard refuses a file whose first bytes give a header that is too long.
type headerGuard struct {
	io.Writer
	checked bool
}

func (g *headerGuard) Write(p []byte) (int, error) {
	if !g.checked && binary.LittleEndian.Uint64(p) > maxHeader {
		return 0, fmt.Errorf("its names and records pass safetensors' limit of %d MB", maxHeader/1_000_000)
	}
	g.checked = true
	return g.Writer.Write(p)
}

// File is the checked content of a file.
type File struct {
	Version  int
	metadata map[string]string
	tensors  map[string]safetensors.TensorView
}

// Read opens a file of this kind, at this version or an earlier one.
func (f Format) Read(path string) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s is cut short, damaged or not a %s", path, f.Kind)
	}
	file.Version, err = strconv.Atoi(file.metadata[versionKey])
	switch {
	case err != nil || file.metadata[kindKey] != f.Kind:
		return nil, fmt.Errorf("%s is not a %s", path, f.Kind)
	case file.Version > f.Version:
		return nil, fmt.Errorf("%s has format version %d and this program reads up to %d: upgrade cldkt-gpu", path,
			file.Version, f.Version)
	case file.metadata[checksumKey] != checksum(file.metadata, file.tensors):
		return nil, fmt.Errorf("%s is damaged: its checksum does not match", path)
	}
	return file, nil
}

func parse(content []byte) (*File, error) {
	size, header, err := safetensors.ReadMetadata(content)
	if err != nil {
		return nil, err
	}
	file, buffer := &File{metadata: header.Metadata(), tensors: map[string]safetensors.TensorView{}}, content[8+size:]
	for name, info := range header.Tensors() {
		begin, end := info.DataOffsets[0], info.DataOffsets[1]
		if end > uint64(len(buffer)) {
			return nil, io.ErrUnexpectedEOF
		}
		if file.tensors[name], err = safetensors.NewTensorView(info.DType, info.Shape, buffer[begin:end]); err != nil {
			return nil, err
		}
	}
	return file, nil
}

// Record returns a record as it was written.
func (f *File) Record(key string) json.RawMessage { return json.RawMessage(f.metadata[key]) }

// Keys lists the records.
func (f *File) Keys() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(f.metadata)), func(key string) bool {
		return key == kindKey || key == versionKey || key == checksumKey
	})
}

// Fill sets all that the contents point at. A matrix must have the shape that it has there, and a blob
// that the file lacks is empty.
func (f *File) Fill(into Contents) error {
	for name, m := range into.Matrices {
		if err := f.fill(name, m); err != nil {
			return err
		}
	}
	for name, blob := range into.Blobs {
		*blob = slices.Clone(f.tensors[name].Data())
	}
	for key, record := range into.Records {
		if err := json.Unmarshal([]byte(f.metadata[key]), record); err != nil {
			return fmt.Errorf("record %s: %w", key, err)
		}
	}
	return nil
}

// Has reports whether the file holds a matrix.
func (f *File) Has(name string) bool {
	_, ok := f.tensors[name]
	return ok
}

func (f *File) fill(name string, m Matrix) error {
	tensor := f.tensors[name]
	if tensor.DType() != safetensors.F32 || !slices.Equal(tensor.Shape(), []uint64{uint64(m.Rows), uint64(m.Cols)}) {
		return fmt.Errorf("tensor %s is missing, or is not %dx%d float32", name, m.Rows, m.Cols)
	}
	_, err := binary.Decode(tensor.Data(), binary.LittleEndian, m.Values)
	return err
}

// Vector returns the values of a matrix of one row.
func (f *File) Vector(name string) ([]float32, error) {
	values := make([]float32, len(f.tensors[name].Data())/4)
	return values, f.fill(name, Matrix{1, len(values), values})
}

func checksum(metadata map[string]string, tensors map[string]safetensors.TensorView) string {
	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if key != checksumKey {
			fmt.Fprintf(hash, "%s\x00%s\x00", key, metadata[key])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		fmt.Fprintf(hash, "%s\x00", name)
		hash.Write(tensors[name].Data())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
