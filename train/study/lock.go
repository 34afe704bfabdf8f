package study

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/option"
)

const lockName = ".lock"

// hold makes a folder if need be, locks it, and proves that it takes files. The lock is the
// system's, so it ends with the process, however that ends.
func (f *Folder) hold(folder string) error {
	path := filepath.Join(folder, lockName)
	unwritable := func(err error) error { return fmt.Errorf("cannot write to %s: %w", folder, atomicfile.Cause(err)) }
	if err := f.makeAll(folder); err != nil {
		return unwritable(err)
	}
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return unwritable(err)
	}
	if !locked || !stillNamed(lock) {
		lock.Close()
		return option.Errorf("another run is using %s; wait for it, or choose another {Out}", folder)
	}
	f.locks = append(f.locks, lock)

	probe := filepath.Join(folder, ".probe")
	defer os.Remove(probe)
	if err := os.WriteFile(probe, make([]byte, 4096), 0o666); err != nil {
		return unwritable(err)
	}
	return nil
}

// stillNamed is false if the lock's last owner deleted the file after we opened it.
func stillNamed(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, err := os.Stat(lock.Path())
	return heldErr == nil && err == nil && os.SameFile(held, named)
}

// makeAll is os.MkdirAll that remembers what it made, and syncs it.
func (f *Folder) makeAll(path string) error {
	if _, err := os.Stat(path); err == nil || filepath.Dir(path) == path {
		return err
	}
	if err := f.makeAll(filepath.Dir(path)); err != nil {
		return err
	}
	if err := f.make(path); !os.IsExist(err) {
		return err
	}
	return nil
}

func (f *Folder) make(path string) error {
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	f.made = append(f.made, path)
	return atomicfile.SyncFolder(filepath.Dir(path))
}

// Release gives the folder up. Folders made for the run go too, if nothing was saved in them.
func (f *Folder) Release() {
	for _, lock := range f.locks {
		// Unix must delete the file while it is still locked, and Windows can only do so afterwards.
		err := os.Remove(lock.Path())
		lock.Close()
		if err != nil {
			os.Remove(lock.Path())
		}
	}
	for i := len(f.made) - 1; i >= 0; i-- {
		os.Remove(f.made[i])
	}
	f.locks, f.made = nil, nil
}
