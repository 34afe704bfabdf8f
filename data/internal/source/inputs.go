package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// MaxFiles is the most files in one folder or archive, with all below it.
const MaxFiles = 1_000_000

// Input is one file: named by the user, or found in a folder or an archive.
type Input struct {
	// Name is for messages.
	Name string
	// Member is the path within a folder or an archive, with slashes. It is empty if the user named the file.
	Member string
	// Once marks a stream, which cannot be opened again.
	Once bool
	open func() (io.ReadCloser, error)
}

// Open recognises the file's container. Text is decoded from the encoding of that name, if any.
func (in Input) Open(encoding string) (*File, error) {
	content, err := in.open()
	if err != nil {
		return nil, err
	}
	f, err := open(content, encoding)
	if err != nil {
		content.Close()
		return nil, err
	}
	f.closers = append(f.closers, content)
	return f, nil
}

// Stem is the file's name, less its folder and endings.
func (in Input) Stem() string {
	name := strings.TrimSuffix(filepath.Base(in.Name), ".gz")
	return strings.TrimSuffix(name, path.Ext(name))
}

// Folder is the name of the folder that holds the file.
func (in Input) Folder() string { return filepath.Base(filepath.Dir(in.Name)) }

// Listing is the files that some paths stand for.
type Listing struct {
	Inputs []Input
	// Others names the members whose endings are not those of tables.
	Others   []string
	resolved map[string]bool
	archives []io.Closer
	opened   []*File
}

// CloseLater has Close take care of a file, should nothing else.
func (l *Listing) CloseLater(file *File) { l.opened = append(l.opened, file) }

// Close closes the archives, whose members cannot be opened afterwards.
func (l *Listing) Close() {
	for _, file := range l.opened {
		file.Close()
	}
	for _, archive := range l.archives {
		archive.Close()
	}
}

// AddPath adds a file, the members of a folder or an archive, or standard input for "-".
func (l *Listing) AddPath(name string) error {
	if name == "-" {
		if err := l.claim(name, "standard input"); err != nil {
			return err
		}
		return l.AddStream("standard input", os.Stdin)
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	resolved, _ := filepath.Abs(name)
	if target, err := filepath.EvalSymlinks(resolved); err == nil {
		resolved = target
	}
	if info.IsDir() {
		return l.addFolder(name, resolved)
	}
	if err := l.claim(resolved, name); err != nil {
		return err
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		l.archives = append(l.archives, file)
		return l.AddStream(name, file)
	}
	if archive := asArchive(file, info.Size()); archive != nil {
		l.archives = append(l.archives, file)
		return l.addArchive(name, archive, info.Size())
	}
	l.Inputs = append(l.Inputs, Input{Name: name, open: func() (io.ReadCloser, error) { return os.Open(name) }})
	return file.Close()
}

// AddStream adds what can be read only once. An archive is held in memory.
func (l *Listing) AddStream(name string, r io.Reader) error {
	in := buffered(r)
	r = in
	if startsWith(in, zipMagic) {
		content, size, err := randomAccess(nil, in)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if archive := asArchive(content, size); archive != nil {
			return l.addArchive(name, archive, size)
		}
		r = io.NewSectionReader(content, 0, size)
	}
	l.Inputs = append(l.Inputs, Input{Name: name, Once: true, open: func() (io.ReadCloser, error) {
		return io.NopCloser(r), nil
	}})
	return nil
}

func (l *Listing) claim(resolved, name string) error {
	if l.resolved[resolved] {
		return fmt.Errorf("%s is given twice, so its learners would be in the data twice", name)
	}
	if l.resolved == nil {
		l.resolved = map[string]bool{}
	}
	l.resolved[resolved] = true
	return nil
}

var errTooManyFiles = errors.New("more files than the limit of 1,000,000")

func (l *Listing) addFolder(name, resolved string) error {
	var members []Input
	err := fs.WalkDir(os.DirFS(resolved), ".", func(member string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && member != "." && isHidden(entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink:
			return nil
		case len(members) == MaxFiles:
			return errTooManyFiles
		}
		full := filepath.Join(resolved, member)
		members = append(members, Input{Member: member, open: func() (io.ReadCloser, error) { return os.Open(full) }})
		return l.claim(full, member)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return l.addMembers(name, members)
}

const zipMagic = "PK\x03\x04"

// asArchive returns nil for all but a sound zip file that is not a workbook.
func asArchive(content io.ReaderAt, size int64) *zip.Reader {
	if !startsWith(buffered(io.NewSectionReader(content, 0, int64(len(zipMagic)))), zipMagic) {
		return nil
	}
	archive, err := zip.NewReader(content, size)
	marksDocument := func(f *zip.File) bool { return f.Name == "[Content_Types].xml" || f.Name == "mimetype" }
	if err != nil || slices.ContainsFunc(archive.File, marksDocument) {
		return nil
	}
	return archive
}

// addArchive goes by the sizes that the archive states, to which package zip holds its members.
func (l *Listing) addArchive(name string, archive *zip.Reader, size int64) error {
	if len(archive.File) > MaxFiles {
		return fmt.Errorf("%s: %w", name, errTooManyFiles)
	}
	var members []Input
	var unpacked int64
	for _, f := range archive.File {
		if f.FileInfo().IsDir() {
			continue
		}
		unpacked += int64(min(f.UncompressedSize64, MaxDecompressed+1))
		if err := checkExpansion(unpacked, size); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if encrypted := f.Flags&1 != 0; encrypted {
			return fmt.Errorf("%s has a password: unpack it first", name)
		}
		members = append(members, Input{Member: strings.ReplaceAll(f.Name, `\`, "/"), open: f.Open})
	}
	return l.addMembers(name, members)
}

// isHidden knows what systems, editors and Spark leave beside data.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") && name != "." || strings.HasPrefix(name, "_") || strings.HasPrefix(name, "~$")
}

var (
	tableEndings = []string{"", ".csv", ".tsv", ".tab", ".txt", ".dat", ".json", ".jsonl", ".ndjson", ".parquet",
		".pq", ".xlsx"}
	digitRun = regexp.MustCompile(`\d+`)
)

// addMembers sorts by name, with part-2 before part-10: in a log with no times, that is the order of answers.
func (l *Listing) addMembers(name string, members []Input) error {
	keys, before := make(map[string]string, len(members)), len(l.Inputs)
	for _, in := range members {
		keys[in.Member] = digitRun.ReplaceAllStringFunc(in.Member, func(digits string) string {
			return fmt.Sprintf("%020s", digits)
		})
	}
	slices.SortStableFunc(members, func(a, b Input) int { return strings.Compare(keys[a.Member], keys[b.Member]) })
	for _, in := range members {
		in.Name = filepath.Join(name, in.Member)
		switch {
		case slices.ContainsFunc(strings.Split(in.Member, "/"), isHidden):
		case slices.Contains(tableEndings, path.Ext(strings.TrimSuffix(strings.ToLower(in.Member), ".gz"))):
			l.Inputs = append(l.Inputs, in)
		default:
			l.Others = append(l.Others, in.Name)
		}
	}
	if len(l.Inputs) == before {
		return fmt.Errorf("%s holds no file that ends in %s", name, strings.Join(tableEndings[1:], ", "))
	}
	return nil
}
