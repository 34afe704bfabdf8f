package data

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"
)

// Score is a probability that someone else gave one of a log's answers.
type Score struct {
	Learner, Row int32
	// Fold is the one that it was tested on, or 0 if the file does not say. Seed numbers repeats from 0.
	Fold, Seed int
	P          float32
	// outcome and item are what the file says of the answer, if anything.
	outcome Outcome
	item    int32
}

// unknownItem stands for one that the log does not have.
const unknownItem = -2

// ReadScores reads predictions of this log's answers. Rows with no position stand for the last answers of their
// learner, in order. Rows with no probability are left out.
func (l *Log) ReadScores(paths []string) (scores []Score, seeds int, _ error) {
	learners, items, seedNumbers := l.numbers(l.Learners), l.numbers(l.Items), map[string]int{}
	unplaced := map[Score][]int{} // by learner, fold and seed
	err := sniff.ReadScores(paths, func(row sniff.Score) error {
		learner, known := learners(row.User)
		if !known {
			return fmt.Errorf("the log has no learner %s", read.Quote(row.User))
		}
		if _, met := seedNumbers[row.Seed]; !met {
			seedNumbers[strings.Clone(row.Seed)] = len(seedNumbers)
		}
		s := Score{Learner: learner, Fold: row.Fold, Seed: seedNumbers[row.Seed]}
		if row.Position == 0 {
			unplaced[s] = append(unplaced[s], len(scores))
		}
		if answers := l.Length(learner); max(row.Position, len(unplaced[s])) > answers {
			return fmt.Errorf("learner %s has only %d answers in the log; predict those that 'folds' writes, with "+
				"a column fold or seed for repeats", read.Quote(row.User), answers)
		}
		s.Row, s.P, s.outcome, s.item = l.Start[learner]+int32(row.Position)-1, float32(row.P), row.Outcome, None
		if item, known := items(row.Item); known {
			s.item = item
		} else if l.Item != nil && !read.IsMissing(row.Item) {
			s.item = unknownItem
		}
		scores = append(scores, s)
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	for history, places := range unplaced {
		for i, place := range places {
			scores[place].Row = l.Start[history.Learner+1] - int32(len(places)-i)
		}
	}
	return slices.DeleteFunc(scores, func(s Score) bool { return math.IsNaN(float64(s.P)) }), len(seedNumbers), nil
}

// numbers finds ids in any spelling, or behind the apostrophe that keeps them text in a spreadsheet.
func (l *Log) numbers(ids []string) func(string) (int32, bool) {
	numbers := make(map[string]int32, len(ids))
	for number, id := range ids {
		numbers[ID(id)] = int32(number)
	}
	return func(id string) (number int32, known bool) {
		number, known = numbers[l.Summary.ID(id)]
		if !known {
			number, known = numbers[l.Summary.ID(strings.TrimPrefix(id, "'"))]
		}
		return number, known
	}
}

// Contradicts reports whether the file gave the answer another outcome or item than the log has.
func (s Score) Contradicts(l *Log) bool {
	return s.outcome != Unanswered && s.outcome != l.Outcome[s.Row] || s.item != None && s.item != l.ItemOf(int(s.Row))
}
