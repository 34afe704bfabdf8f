//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, path, content string, mode os.FileMode) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Stat(path)
	must(t, err)
	if string(got) != content || info.Mode() != mode {
		t.Errorf("%s holds %q with mode %v, want %q with %v", path, got, info.Mode(), content, mode)
	}
}

func TestANewFileFollowsTheUmaskAndAnOldOneKeepsItsMode(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	path := filepath.Join(t.TempDir(), "file")
	must(t, Write(path, []byte("one")))
	expect(t, path, "one", 0o640)
	must(t, os.Chmod(path, 0o600))
	must(t, Write(path, nil))
	expect(t, path, "", 0o600)
}

func TestAPrivateFileIsItsOwnersAloneWhateverItReplaces(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	path := filepath.Join(t.TempDir(), "file")
	must(t, WritePrivate(path, []byte("one")))
	expect(t, path, "one", 0o600)
	must(t, os.Chmod(path, 0o664))
	must(t, WritePrivate(path, []byte("two")))
	expect(t, path, "two", 0o600)
}

func TestLinksAndPipesAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", nil, 0o600))
	must(t, os.Symlink("file", "link"))
	must(t, Write("link", []byte("linked")))
	expect(t, "file", "linked", 0o600)

	must(t, syscall.Mkfifo("pipe", 0o600))
	written := make(chan error)
	go func() { written <- Write("pipe", []byte("piped")) }()
	expect(t, "pipe", "piped", os.ModeNamedPipe|0o600)
	must(t, <-written)
}

func TestAFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := Write("file", make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if err == nil || err.Error() != "cannot write file: file too large" {
		t.Errorf("got %v", err)
	}
	expect(t, "file", "old", 0o600)
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}
