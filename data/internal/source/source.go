// Package source turns a file's bytes into rows of text cells, whatever holds them: delimited
// text, JSON, Parquet or an Excel workbook, gzipped or not, alone or in a folder or a zip archive.
// It knows nothing of answers.
package source

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

	"cldkt-gpu/internal/option"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on what is read.
const (
	MaxLine         = 16 << 20 // bytes in a line, or in a row that spans lines
	MaxDecompressed = 64 << 30 // bytes out of one gzip file or zip archive
	MaxExpansion    = 400      // bytes out of either for each byte in, once past expansionGrace
	MaxUnpacked     = 2 << 30  // bytes of an unzipped workbook, or of Parquet or zip that is not a file on disk
	MaxColumns      = 20_000

	expansionGrace = 64 << 20
	bufferSize     = 16 << 10 // small, since a log may be a million files
)

// ExportColumn is in the header of a store's export, which is always UTF-8.
const ExportColumn = "cldkt_store"

// Rows yields a table's rows in order.
type Rows interface {
	// Next returns the next row, or io.EOF. The slice and its strings are overwritten by the
	// following call, so that reading allocates nothing: clone what must last.
	Next() ([]string, error)
	// Line is where a cell of the latest row stands in the file, from 1.
	Line(column int) int
}

// View is one way to see a file as a table: a delimiter of a text file, or a sheet of a workbook.
type View struct {
	Sheet string
	// Open starts at the first row. It may be called again and again until the file's Commit.
	Open func() (Rows, error)
}

// Kind is a container of rows.
type Kind string

// The containers.
const (
	Text     Kind = "text"
	JSON     Kind = "JSON"
	Parquet  Kind = "Parquet"
	Workbook Kind = "xlsx"
)

// File is an opened input.
type File struct {
	Kind  Kind
	Views []View
	// Date1904 marks a workbook that counts its dates from 1904.
	Date1904 bool

	replay  *replay
	closers []io.Closer
}

// Commit says that the next Open is the last, so a stream need not be remembered any longer.
func (f *File) Commit() {
	if f.replay != nil {
		f.replay.committed = true
	}
}

// Close frees the file and its temporary storage.
func (f *File) Close() {
	for _, closer := range f.closers {
		closer.Close()
	}
	f.closers = nil
}

// LineWord is what users call a row of this file.
func (f *File) LineWord() string {
	if f.Kind == Parquet || f.Kind == Workbook {
		return "row"
	}
	return "line"
}

// Decoder turns an encoding's bytes into UTF-8. With no name they pass unchanged, and so they do as UTF-8,
// whose decoder would make one id of all that differ only in stray bytes.
func Decoder(name string) (transform.Transformer, error) {
	encoding, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil || encoding == unicode.UTF8 {
		return transform.Nop, err
	}
	return encoding.NewDecoder(), nil
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, bufferSize) }

// open recognises a stream's container from its first bytes.
func open(r io.Reader, encoding string) (*File, error) {
	disk, _ := r.(*os.File)
	in := buffered(r)
	if startsWith(in, "\x1f\x8b") {
		packed := &counter{r: in}
		z, err := gzip.NewReader(packed)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip file: %w", err)
		}
		disk, in = nil, buffered(&inflater{z: z, packed: packed})
	}
	switch {
	case startsWith(in, "PAR1"):
		return openParquet(disk, in)
	case startsWith(in, zipMagic):
		return openWorkbook(disk, in)
	}
	if encoding != "" && startsAsExport(in) {
		encoding = "" // whatever the course's own files have
	}
	decoder, err := Decoder(encoding)
	if err != nil {
		return nil, err
	}
	return openText(transform.NewReader(in, unicode.BOMOverride(decoder)))
}

func openText(r io.Reader) (*File, error) {
	f := &File{Kind: Text, replay: &replay{r: r}}
	start := make([]byte, 512)
	n, _ := io.ReadFull(f.replay.rewind(), start) // an error comes back when the rows are read
	start = start[:n]
	if first, _, _ := bytes.Cut(start, []byte("\n")); bytes.IndexByte(first, 0) >= 0 {
		return nil, option.Errorf(
			"not a kind of file that can be read: give text, Parquet or xlsx, plain, zipped or gzipped; " +
				"text that is not UTF-8 needs {Encoding} NAME, such as utf-16le")
	}
	if open := jsonOpener(start); open != nil {
		f.Kind = JSON
		f.Views = []View{{Open: func() (Rows, error) { return open(f.replay.rewind()) }}}
		return f, nil
	}
	for _, delimiter := range []byte(",\t;|") {
		f.Views = append(f.Views, View{Open: func() (Rows, error) {
			return &delimited{lines: newLines(f.replay.rewind()), delimiter: delimiter}, nil
		}})
	}
	return f, nil
}

func startsAsExport(r *bufio.Reader) bool {
	start, _ := r.Peek(bufferSize)
	return bytes.Contains(start, []byte(ExportColumn))
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic))
	return string(start) == magic
}

// replay lets the start of a stream be read several times.
type replay struct {
	r         io.Reader
	seen      []byte
	committed bool
	err       error
}

func (p *replay) rewind() io.Reader { return io.MultiReader(bytes.NewReader(p.seen), p) }

func (p *replay) Read(b []byte) (n int, err error) {
	if p.err == nil {
		n, p.err = p.r.Read(b)
	}
	if !p.committed {
		p.seen = append(p.seen, b[:n]...)
	}
	return n, p.err
}

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(b []byte) (int, error) {
	n, err := c.r.Read(b)
	c.n += int64(n)
	return n, err
}

// inflater holds a gzip stream to the limits.
type inflater struct {
	z      io.Reader
	packed *counter
	n      int64
}

func checkExpansion(unpacked, packed int64) error {
	switch {
	case unpacked > MaxDecompressed:
		return fmt.Errorf("decompresses to more than the limit of %d GiB", MaxDecompressed>>30)
	case unpacked > expansionGrace && unpacked > MaxExpansion*packed:
		return fmt.Errorf("decompresses to more than %d times its size, which is the limit; "+
			"if it is a real log, unpack it first", MaxExpansion)
	}
	return nil
}

func (f *inflater) Read(b []byte) (int, error) {
	if err := checkExpansion(f.n, f.packed.n); err != nil {
		return 0, err
	}
	n, err := f.z.Read(b)
	f.n += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("damaged or incomplete gzip file: %w", err)
	}
	return n, err
}

// borrow views bytes as a string that lasts only until they are overwritten.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// catchDamage turns a library's panic on a corrupt file into an error. Defer it.
func catchDamage(kind Kind, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("damaged %s file: %v", kind, cause)
	}
}
