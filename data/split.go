package data

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/option"
)

// Split divides a log's learners. Each set holds learner indexes, ascending.
type Split struct {
	// By is zero for a split that a program made for itself.
	By                 Splitter
	Train, Valid, Test []int32
	// Past is nil unless the split is by time. It is then all that a model may learn from, and the test
	// is on the answers that follow it.
	Past *Log `json:"-"`
}

// Role is the part that an answer has in a split.
type Role string

// The roles.
const (
	Trains    Role = "train"
	Validates Role = "valid"
	Tests     Role = "test"
)

// RoleOf gives the role of a learner's answer that comes after so many.
func (s Split) RoleOf(learner int32, step int) Role {
	_, validates := slices.BinarySearch(s.Valid, learner)
	_, tested := slices.BinarySearch(s.Test, learner)
	switch {
	case tested && (s.Past == nil || step >= s.Past.Length(learner)):
		return Tests
	case validates:
		return Validates
	}
	return Trains
}

// Known is as much of the log as training may read.
func (s Split) Known(l *Log) *Log { return cmp.Or(s.Past, l) }

// SplitKind is a way to divide learners.
type SplitKind string

// The kinds, made by FoldSplit, PaperSplit, TimeSplit and ReadSplit.
const (
	ByFolds SplitKind = "folds"
	ByPaper SplitKind = "paper"
	ByTime  SplitKind = "time"
	ByFiles SplitKind = "files"
)

// Splitter is the rule behind a Split. A model is saved with it, so that its test learners can be found again.
type Splitter struct {
	Kind SplitKind `json:"kind"`
	Fold int       `json:"fold,omitempty"`
	Seed uint64    `json:"seed"`
	Cut  Cut       `json:"cut,omitzero"`
}

// Split applies the rule to a log. All but ByFiles can be applied again.
func (s Splitter) Split(l *Log) (Split, error) {
	switch s.Kind {
	case ByFolds:
		return l.FoldSplit(s.Fold, s.Seed)
	case ByPaper:
		return l.PaperSplit(s.Fold, s.Seed)
	case ByTime:
		return l.TimeSplit(s.Fold, s.Seed, s.Cut)
	}
	return Split{}, fmt.Errorf("a split by %q cannot be made again", s.Kind)
}

// EveryFold returns the rule for each fold in turn.
func (s Splitter) EveryFold() (all []Splitter) {
	for s.Fold = 1; s.Fold <= Folds; s.Fold++ {
		all = append(all, s)
	}
	return all
}

// String is the split in the user's terms, such as "fold 1".
func (s Splitter) String() string {
	switch s.Kind {
	case ByFolds:
		return fmt.Sprint("fold ", s.Fold)
	case ByPaper:
		return fmt.Sprint("paper fold ", s.Fold)
	case ByTime:
		return fmt.Sprintf("time fold %d, cut at %v", s.Fold, s.Cut)
	}
	return string(s.Kind)
}

// FoldSplit tests on fold k, validates on fold k mod 5 + 1 and trains on the rest. A log without
// folds has them drawn from the seed.
func (l *Log) FoldSplit(k int, seed uint64) (Split, error) {
	if err := checkFold(k); err != nil {
		return Split{}, err
	}
	fold := l.Fold
	if fold == nil {
		if len(l.Learners) < Folds {
			return Split{}, l.tooFewLearners(Folds)
		}
		fold = make([]uint8, len(l.Learners))
		for rank, learner := range l.shuffled(l.Everyone(), seed) {
			fold[learner] = uint8(rank%Folds + 1)
		}
	}
	s := Split{By: Splitter{Kind: ByFolds, Fold: k, Seed: seed}}
	next := k%Folds + 1
	for learner, f := range fold {
		switch int(f) {
		case k:
			s.Test = append(s.Test, int32(learner))
		case next:
			s.Valid = append(s.Valid, int32(learner))
		default:
			s.Train = append(s.Train, int32(learner))
		}
	}
	if len(s.Train) == 0 || len(s.Valid) == 0 || len(s.Test) == 0 {
		return Split{}, option.Errorf("the file's folds leave %d learners to test on (fold %d), %d to validate on "+
			"(fold %d) and %d to train on; draw new folds with {Columns} fold=none",
			len(s.Test), k, len(s.Valid), next, len(s.Train))
	}
	return s, nil
}

// PaperSplit holds out a fifth of the learners for testing, the same for every k, and validates on
// fold k of the rest. It ignores the file's folds.
func (l *Log) PaperSplit(k int, seed uint64) (Split, error) {
	if err := checkFold(k); err != nil {
		return Split{}, err
	}
	if len(l.Learners) <= Folds {
		return Split{}, l.tooFewLearners(Folds + 1)
	}
	order := l.shuffled(l.Everyone(), seed)
	held := len(order) / Folds
	s := Split{By: Splitter{Kind: ByPaper, Fold: k, Seed: seed}, Test: order[:held:held]}
	s.holdOut(order[held:], k)
	return s, nil
}

// holdOut validates on every fifth of these learners, from the k-th, and trains on the rest.
func (s *Split) holdOut(learners []int32, k int) {
	for rank, learner := range learners {
		if rank%Folds+1 == k {
			s.Valid = append(s.Valid, learner)
		} else {
			s.Train = append(s.Train, learner)
		}
	}
	s.sort()
}

func (s Split) sort() {
	slices.Sort(s.Train)
	slices.Sort(s.Valid)
	slices.Sort(s.Test)
}

func checkFold(k int) error {
	if k < 1 || k > Folds {
		return fmt.Errorf("there is no fold %d: folds are 1 to %d", k, Folds)
	}
	return nil
}

func (l *Log) tooFewLearners(needed int) error {
	return fmt.Errorf("splitting by learner needs at least %d learners, and the data has %d", needed, len(l.Learners))
}

// shuffled sorts learners by a hash of the seed and their id, so the order of rows does not matter.
func (l *Log) shuffled(learners []int32, seed uint64) []int32 {
	keys, ids := make([]uint64, len(l.Learners)), l.written.learners.of(l.Learners)
	text := binary.LittleEndian.AppendUint64(nil, seed)
	for _, learner := range learners {
		text = append(text[:8], ids[learner]...)
		sum := sha256.Sum256(text)
		keys[learner] = binary.LittleEndian.Uint64(sum[:])
	}
	slices.SortFunc(learners, func(a, b int32) int {
		return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(l.Learners[a], l.Learners[b]))
	})
	return learners
}

// folds returns the kept learners' folds, or nil if the file has none that can be used.
func (b *Builder) folds() []uint8 {
	if b.filesAreSplit || !b.hasColumn(read.Fold) {
		return nil
	}
	written := map[int8]bool{}
	for _, info := range b.learners {
		written[info.fold] = true
	}
	delete(written, -1)
	fault := b.found.FoldFault
	if b.inSeveralFolds != "" {
		fault = cmp.Or(fault, fmt.Sprintf("the learner %s is in several folds", read.Quote(b.inSeveralFolds)))
	}
	if len(written) < len(groupNames) {
		fault = cmp.Or(fault, "it has fewer than three folds")
	}
	if fault != "" {
		if b.options.Trained == nil {
			b.survey.Notes = append(b.survey.Notes,
				"the fold column is not used and folds are drawn from the seed: "+fault)
		}
		return nil
	}
	// pyKT counts from 0. Beside a fold 5, a 0 marks a learner who is never tested.
	var shift int8
	if written[0] && !written[Folds] {
		shift = 1
	}
	folds := make([]uint8, len(b.keptLearners))
	for i, learner := range b.keptLearners {
		folds[i] = uint8(max(b.learners[learner].fold+shift, 0))
	}
	return folds
}
