package data

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// Read reads files, folders and zip archives as one log. "-" is standard input.
func Read(paths []string, o Options) (*Log, error) {
	_, l, err := collect([][]string{paths}, o)
	return l, err
}

// ReadFrom reads a log from a stream. The name is for messages.
func ReadFrom(name string, r io.Reader, o Options) (*Log, error) {
	b, err := NewBuilder(o)
	if err == nil {
		err = b.cells.ReadStream(name, r, b.add)
	}
	if err != nil {
		return nil, err
	}
	return b.finish()
}

// The groups of a published split, in the order that ReadSplit reads them.
const (
	trainGroup = iota
	validGroup
	testGroup
)

var groupNames = [...]string{"training", "validation", "test"}

// ReadSplit reads published training, validation and test files as one log. A group that has no
// files is drawn from the training learners by the seed: a fifth of them.
func ReadSplit(train, valid, test []string, seed uint64, o Options) (*Log, Split, error) {
	groups := [][]string{train, valid, test}
	b, l, err := collect(groups, o)
	if err != nil {
		return nil, Split{}, err
	}
	var learners [len(groupNames)][]int32
	for learner, read := range b.keptLearners {
		group := b.learners[read].group
		learners[group] = append(learners[group], int32(learner))
	}
	for group, paths := range groups {
		if len(learners[group]) == 0 && (len(paths) > 0 || group == trainGroup) {
			return nil, Split{}, fmt.Errorf("the %s files hold no learner with answers to use", groupNames[group])
		}
	}
	rest := l.shuffled(learners[trainGroup], seed)
	for _, group := range []int{testGroup, validGroup} {
		if len(groups[group]) > 0 {
			continue
		}
		if len(rest) < 2 {
			return nil, Split{}, fmt.Errorf("the training files have too few learners to spare one for %s", groupNames[group])
		}
		n := max(len(rest)/Folds, 1)
		learners[group], rest = rest[:n:n], rest[n:]
	}
	s := Split{By: Splitter{Kind: ByFiles, Seed: seed}, Train: rest, Valid: learners[validGroup], Test: learners[testGroup]}
	s.sort()
	return l, s, nil
}

// collect reads the files of each group.
func collect(groups [][]string, o Options) (*Builder, *Log, error) {
	if len(slices.Concat(groups...)) == 0 {
		return nil, nil, errors.New("no file to read")
	}
	b, err := NewBuilder(o)
	if err == nil {
		err = b.cells.ReadPaths(groups, b.add)
	}
	if err != nil {
		return nil, nil, err
	}
	b.cells.HasFolds = b.cells.HasFolds && len(groups) == 1 // otherwise the files are the split
	l, err := b.finish()
	return b, l, err
}
