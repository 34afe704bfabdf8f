package data

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"cldkt-gpu/data/internal/source"
)

// Read reads files as one log. "-" is standard input.
func Read(paths []string, o Options) (*Log, error) {
	c, err := collect([][]string{paths}, o)
	if err != nil {
		return nil, err
	}
	return c.finish()
}

// ReadFrom reads a log from a stream. The name is for messages.
func ReadFrom(name string, r io.Reader, o Options) (*Log, error) {
	c, err := newCollector(o)
	if err != nil {
		return nil, err
	}
	if err := c.read(name, r); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c.finish()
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
	c, err := collect(parts, o)
	if err != nil {
		return nil, Split{}, err
	}
	l, err := c.finish()
	if err != nil {
		return nil, Split{}, err
	}
	var learners [len(partNames)][]int32
	for learner, read := range c.keptLearners {
		part := c.learners[read].part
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
	s := Split{Train: rest, Valid: learners[validPart], Test: learners[testPart]}
	s.sort()
	return l, s, nil
}

// collect reads the files of each part.
func collect(parts [][]string, o Options) (*collector, error) {
	paths := slices.Concat(parts...)
	if len(paths) == 0 {
		return nil, errors.New("no file to read")
	}
	o.severalFiles = len(paths) > 1
	c, err := newCollector(o)
	if err != nil {
		return nil, err
	}
	c.published = len(parts) > 1
	var opened []fs.FileInfo
	for part, paths := range parts {
		c.part = uint8(part)
		for _, path := range paths {
			if err := c.readPath(path, &opened); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (c *collector) readPath(path string, opened *[]fs.FileInfo) (err error) {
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
	if err := c.read(path, file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// read adds one file's rows.
func (c *collector) read(name string, r io.Reader) error {
	file, err := source.Open(r)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := recognise(file, c.options)
	if err != nil {
		return err
	}
	file.Commit()
	rows, err := found.view.Open()
	for i := 0; i < found.skip && err == nil; i++ {
		_, err = rows.Next()
	}
	if err != nil {
		return err
	}
	l := found.layout
	switch {
	case l.format.lines != nil:
		rows = &unrolled{next: (&lineRecords{rows: rows, format: l.format}).next}
	case l.format.lists:
		rows = &unrolled{next: listRecords(rows, l, file.LineWord())}
	}
	t := newTable(rows, l, &inputFile{name, file.LineWord()}, file.Kind == source.Workbook)
	if l.format == questionTable {
		return t.each(c.addQuestion)
	}
	if err := c.begin(t, file); err != nil {
		return err
	}
	return t.each(c.addRow)
}
