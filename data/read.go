package data

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Read reads files as one log. "-" is standard input.
func Read(paths []string, o Options) (*Log, error) {
	_, l, err := collect([][]string{paths}, o)
	return l, err
}

// ReadFrom reads a log from a stream. The name is for messages.
func ReadFrom(name string, r io.Reader, o Options) (*Log, error) {
	b, err := NewBuilder(o)
	if err == nil {
		err = b.cells.Read(name, r, b.add)
	}
	if err == nil {
		err = b.cells.Finish()
	}
	if err != nil {
		return nil, err
	}
	return b.finish()
}

// The parts of a published split, in the order that ReadSplit reads them.
const (
	trainPart = iota
	validPart
	testPart
)

var partNames = [...]string{"training", "validation", "test"}

// ReadSplit reads published training, validation and test files as one log. A part that has no
// files is drawn from the training learners by the seed: a fifth of them.
func ReadSplit(train, valid, test []string, seed uint64, o Options) (*Log, Split, error) {
	parts := [][]string{train, valid, test}
	b, l, err := collect(parts, o)
	if err != nil {
		return nil, Split{}, err
	}
	var learners [len(partNames)][]int32
	for learner, read := range b.keptLearners {
		part := b.learners[read].part
		learners[part] = append(learners[part], int32(learner))
	}
	for part, paths := range parts {
		if len(learners[part]) == 0 && (len(paths) > 0 || part == trainPart) {
			return nil, Split{}, fmt.Errorf("the %s files hold no learner with answers to use", partNames[part])
		}
	}
	rest := l.shuffled(learners[trainPart], seed)
	for _, part := range []int{testPart, validPart} {
		if len(parts[part]) > 0 {
			continue
		}
		if len(rest) < 2 {
			return nil, Split{}, fmt.Errorf("the training files have too few learners to spare one for %s", partNames[part])
		}
		n := max(len(rest)/Folds, 1)
		learners[part], rest = rest[:n:n], rest[n:]
	}
	s := Split{By: Splitter{Kind: ByFiles, Seed: seed}, Train: rest, Valid: learners[validPart], Test: learners[testPart]}
	s.sort()
	return l, s, nil
}

// collect reads the files of each part.
func collect(parts [][]string, o Options) (*Builder, *Log, error) {
	paths := slices.Concat(parts...)
	if len(paths) == 0 {
		return nil, nil, errors.New("no file to read")
	}
	b, err := newBuilder(o, len(paths) > 1)
	if err != nil {
		return nil, nil, err
	}
	var opened []fs.FileInfo
	for part, paths := range parts {
		b.part = uint8(part)
		for _, path := range paths {
			if err := b.readPath(path, &opened); err != nil {
				return nil, nil, err
			}
		}
	}
	if err := b.cells.Finish(); err != nil {
		return nil, nil, err
	}
	b.cells.HasFolds = b.cells.HasFolds && len(parts) == 1 // otherwise the files are the split
	l, err := b.finish()
	return b, l, err
}

func (b *Builder) readPath(path string, opened *[]fs.FileInfo) (err error) {
	file := os.Stdin
	if path == "-" {
		path = "standard input"
	} else {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name the files in it", path)
	case slices.ContainsFunc(*opened, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
		return fmt.Errorf("%s is given twice, so its learners would be in the data twice", path)
	}
	*opened = append(*opened, info)
	return b.cells.Read(path, file, b.add)
}
