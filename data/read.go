package data

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"cldkt-gpu/data/internal/source"
)

// Read reads files, folders and zip archives as one log. "-" is standard input. It obeys Options.Schema, or else
// sniffs one as it goes.
func Read(paths []string, o Options) (*Log, error) {
	_, l, err := readGroups([][]string{paths}, o)
	return l, err
}

// Sniff works out what a log's cells mean. It goes through all the rows, since the unit of the times and the
// separator of the skills show only in a whole column.
func Sniff(paths []string, o Options) (Schema, error) {
	l, err := Read(paths, o)
	if err != nil {
		return Schema{}, err
	}
	return l.Summary.Schema, nil
}

// ReadFrom reads a log from a stream. The name is for messages.
func ReadFrom(name string, r io.Reader, o Options) (*Log, error) {
	b, err := NewBuilder(o)
	if err != nil {
		return nil, err
	}
	var listing source.Listing
	defer listing.Close()
	if err := listing.AddStream(name, r); err != nil {
		return nil, err
	}
	return b.read(&listing, make([]uint8, len(listing.Inputs)))
}

// read makes a log of a listing's files, each of which is in a group.
func (b *Builder) read(listing *source.Listing, groupOf []uint8) (_ *Log, err error) {
	if b.survey, err = b.wishes.Survey(listing, groupOf); err != nil {
		return nil, err
	}
	if b.survey.IsExport {
		if err := b.followExport(); err != nil {
			return nil, err
		}
	}
	if b.found, err = b.survey.Read(b.add); err != nil {
		return nil, err
	}
	if err := b.survey.Conclude(b.found); err != nil {
		return nil, err
	}
	if b.survey.IsExport {
		if err := b.findCourse(); err != nil {
			return nil, fmt.Errorf("%s: %w", b.survey.Source, err)
		}
		b.settleExportedTimes()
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
	b, l, err := readGroups(groups, o)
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
			return nil, Split{}, fmt.Errorf("the training files have too few learners to spare one for %s",
				groupNames[group])
		}
		n := max(len(rest)/Folds, 1)
		learners[group], rest = rest[:n:n], rest[n:]
	}
	s := Split{By: Splitter{Kind: ByFiles, Seed: seed}, Train: rest, Valid: learners[validGroup],
		Test: learners[testGroup]}
	s.sort()
	return l, s, nil
}

func readGroups(groups [][]string, o Options) (*Builder, *Log, error) {
	if len(slices.Concat(groups...)) == 0 {
		return nil, nil, errors.New("no file to read")
	}
	b, err := NewBuilder(o)
	if err != nil {
		return nil, nil, err
	}
	var listing source.Listing
	defer listing.Close()
	var groupOf []uint8
	for group, paths := range groups {
		for _, path := range paths {
			if err := listing.AddPath(path); err != nil {
				return nil, nil, err
			}
		}
		groupOf = append(groupOf, slices.Repeat([]uint8{uint8(group)}, len(listing.Inputs)-len(groupOf))...)
	}
	b.filesAreSplit = len(groups) > 1
	l, err := b.read(&listing, groupOf)
	return b, l, err
}
