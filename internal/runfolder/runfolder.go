// Package runfolder makes the folder that a run writes to.
package runfolder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"cldkt-gpu/model"
)

// Claim returns a folder for a run: path, or a new one under runs/ if path is empty.
func Claim(path, name string, overwrite bool) (string, error) {
	if path == "" {
		return fresh(name)
	}
	for _, pattern := range []string{model.FileName, filepath.Join("fold1", model.FileName)} {
		if _, err := os.Stat(filepath.Join(path, pattern)); err == nil && !overwrite {
			return "", fmt.Errorf("%s already holds a run; choose another --out, or add --overwrite", path)
		}
	}
	return path, os.MkdirAll(path, 0o755)
}

func fresh(name string) (string, error) {
	if err := os.MkdirAll("runs", 0o755); err != nil {
		return "", err
	}
	for number := 1; ; number++ {
		path := filepath.Join("runs", fmt.Sprint(name, "-", number))
		if err := os.Mkdir(path, 0o755); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// Save writes a trained model into a folder.
func Save(folder string, m *model.Model) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return m.Save(filepath.Join(folder, model.FileName))
}
