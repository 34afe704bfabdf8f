package study

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Mode says what to do with a run that the folder already holds.
type Mode int

// The modes.
const (
	Refuse Mode = iota
	Overwrite
	Resume
)

const parent = "runs"

// Folder is where train keeps one model's runs: one in the folder itself, or one in a folder for each fold.
// One command holds it at a time, until Release, and nothing in it is replaced unasked.
type Folder struct {
	Path string

	mode  Mode
	homes []string // of the runs
	locks []*flock.Flock
	made  []string
}

// Claim takes the folder at path. An empty path stands for runs/NAME-N: the next N, or the last one
// when resuming. With allFolds it holds a run for each fold.
func Claim(path, name string, mode Mode, allFolds bool) (*Folder, error) {
	f := &Folder{Path: filepath.Clean(path), mode: mode}
	if path == "" {
		f.Path = f.number(name)
	}
	f.homes = f.places()[:1]
	if allFolds {
		f.homes = f.places()[1:]
	}
	if err := f.claim(); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

func (f *Folder) claim() error {
	if err := f.hold(f.Path); err != nil {
		return err
	}
	if f.mode == Refuse && len(f.holding(CheckpointName)) > 0 {
		return option.Errorf("%s holds an unfinished run; add {Resume} or {Overwrite}, or choose another {Out}", f.Path)
	}
	if f.mode == Refuse && len(f.holding(model.FileName)) > 0 {
		return option.Errorf("%s already holds a run; choose another {Out}, or add {Overwrite}", f.Path)
	}
	for _, place := range f.begun() {
		if f.mode == Resume && !slices.Contains(f.homes, place) {
			how := map[bool]string{true: "without", false: "with"}[place == f.Path]
			return option.Errorf("cannot resume %s: it was begun %s {CV}", f.Path, how)
		}
	}
	// A fold's folder could be another run's own.
	for _, fold := range f.places()[1:] {
		if slices.Contains(slices.Concat(f.homes, f.holding(CheckpointName), f.holding(model.FileName)), fold) {
			if err := f.hold(fold); err != nil {
				return err
			}
		}
	}
	for _, home := range f.homes {
		atomicfile.RemoveDrafts(filepath.Join(home, model.FileName))
		atomicfile.RemoveDrafts(filepath.Join(home, CheckpointName))
	}
	return nil
}

// number picks a folder under runs/, and makes it at once so that no other run picks the same. Any
// failure to do so comes up again when the folder is locked.
func (f *Folder) number(name string) string {
	numbered := func(n int) string { return filepath.Join(parent, fmt.Sprint(name, "-", n)) }
	last := 0
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), name+"-"); ok {
			n, _ := strconv.ParseUint(suffix, 10, 30)
			last = max(last, int(n))
		}
	}
	if f.mode == Resume && last > 0 {
		return numbered(last)
	}
	_ = f.makeAll(parent)
	for os.IsExist(f.make(numbered(last + 1))) {
		last++
	}
	return numbered(last + 1)
}

// places lists where a run of either shape keeps files: the folder, then each fold's.
func (f *Folder) places() []string {
	places := []string{f.Path}
	for fold := 1; fold <= data.Folds; fold++ {
		places = append(places, filepath.Join(f.Path, fmt.Sprint("fold", fold)))
	}
	return places
}

// holding lists the places that have a file of this name.
func (f *Folder) holding(name string) []string {
	return slices.DeleteFunc(f.places(), func(place string) bool {
		_, err := os.Lstat(filepath.Join(place, name))
		return err != nil
	})
}

// Resumable reports whether the folder holds a checkpoint.
func (f *Folder) Resumable() bool { return len(f.holding(CheckpointName)) > 0 }

// begun lists the places of the runs that could be resumed. Models beside checkpoints are not those: they may be of a
// run that is being overwritten.
func (f *Folder) begun() []string {
	if f.Resumable() {
		return f.holding(CheckpointName)
	}
	return f.holding(model.FileName)
}

// Settings are those that the run to be resumed began with, if it is of this model. A run goes on under those, whatever
// the defaults are by now.
func (f *Folder) Settings(name string) map[string]float64 {
	settings, begun := map[string]float64{}, f.begun()
	if f.mode != Resume || len(begun) == 0 {
		return settings
	}
	left, _, _ := leftIn(begun[0], true) // a fault shows when the run is recalled
	if d, err := model.Lookup(name); err == nil && left != nil && left.Identity.Config.Model == d.Name {
		for _, s := range d.Has() {
			settings[s.Name] = s.Of(left.Identity.Config)
		}
	}
	return settings
}

// Keeper keeps runs in the folder, as it was claimed.
func (f *Folder) Keeper(runner *Runner) *Keeper {
	return &Keeper{Runner: runner, Folder: f, Redo: f.mode != Resume}
}

func (f *Folder) cannotResume(cause error) error {
	if errors.As(cause, new(train.Mismatch)) {
		return fmt.Errorf("cannot resume %s: %w", f.Path, cause)
	}
	return option.Errorf("cannot resume: %w; {Overwrite} starts again", cause)
}

// tidy follows the last model. It removes what is left of a replaced run, and then the checkpoints.
func (f *Folder) tidy() error {
	for _, place := range f.holding(model.FileName) {
		if !slices.Contains(f.homes, place) {
			if err := f.remove(place, model.FileName); err != nil {
				return err
			}
		}
	}
	return f.removeCheckpoints()
}

func (f *Folder) removeCheckpoints() error {
	for _, place := range f.holding(CheckpointName) {
		if err := f.remove(place, CheckpointName); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) remove(place, name string) error {
	if place != f.Path {
		f.made = append(f.made, place) // so that it goes if this leaves it empty
	}
	return os.Remove(filepath.Join(place, name))
}
