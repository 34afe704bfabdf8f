// Package atomicfile writes files that are whole or absent, even after a power cut. It stands in for
// libraries that each lack one of Windows, the umask and syncing the folder.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Write replaces path with a complete, synced file, or leaves it as it was. A new file follows the
// umask, and a replaced one keeps its permissions.
func Write(path string, content []byte) error { return Stream(path, whole(content)) }

// WritePrivate is Write for a file that only its owner may read, whatever it replaces.
func WritePrivate(path string, content []byte) error { return stream(path, whole(content), 0o600) }

func whole(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// Stream is Write for content that is too large to hold.
func Stream(path string, content func(io.Writer) error) error {
	return stream(path, content, fs.ModePerm)
}

// StreamPrivate is to Stream what WritePrivate is to Write.
func StreamPrivate(path string, content func(io.Writer) error) error {
	return stream(path, content, 0o600)
}

// stream gives the file no permission beyond those allowed.
func stream(path string, content func(io.Writer) error, allowed fs.FileMode) error {
	err := write(path, content, allowed)
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, Cause(err))
}

// Cause strips the system call and the file's name from an error, for a message that has its own.
func Cause(err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}

func write(path string, content func(io.Writer) error, allowed fs.FileMode) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return writeThrough(path, content) // a pipe or a device must not be replaced
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft := filepath.Join(filepath.Dir(path), draftPrefix(path)+rand.Text()[:8])
	if err := writeDraft(draft, content, old, allowed); err != nil {
		os.Remove(draft)
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		os.Remove(draft)
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

func writeThrough(path string, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(content(file), file.Close())
}

func draftPrefix(path string) string { return "." + filepath.Base(path) + ".draft-" }

func writeDraft(path string, content func(io.Writer) error, old fs.FileInfo, allowed fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666&allowed)
	if err != nil {
		return err
	}
	defer file.Close()
	if old != nil {
		_ = file.Chmod(old.Mode() & allowed) // not every file system has permissions
	}
	if err := content(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// SyncFolder makes the names in a folder survive a power cut. Windows has no such call.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// RemoveDrafts deletes what a killed Write of path left behind. Nothing else may be writing to path.
func RemoveDrafts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix(path)) {
			os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}
