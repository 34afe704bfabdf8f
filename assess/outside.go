package assess

import (
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/model"
)

// Fold is the answers that one split tests.
type Fold struct {
	Split  data.Split
	Tested model.Selection
}

// fault counts the answers that are wrong in one way, and keeps the first as an example.
type fault struct {
	count        int
	learner, row int32
}

func (f *fault) add(learner, row int32) {
	f.count++
	if f.count == 1 {
		f.learner, f.row = learner, row
	}
}

// Cover sorts predictions that were made elsewhere, under one seed, into scores for each fold. They must cover every
// test answer of every fold once, and no other answer.
func Cover(log *data.Log, folds []Fold, scores []data.Score) (byFold [][]float32, _ error) {
	var stray, doubled, missing, firsts, contradicting fault
	used := make([]bool, len(scores))
	for _, fold := range folds {
		split := fold.Split
		// place is where a test answer's score goes, plus one.
		place, given := make([]int32, log.Len()), slices.Repeat([]float32{float32(math.NaN())}, log.Count(split.Test))
		next := int32(0)
		for _, row := range log.RowsOf(split.Test) {
			next++
			place[row] = next
		}
		for i, s := range scores {
			if otherFold := min(s.Fold, split.By.Fold) > 0 && s.Fold != split.By.Fold; otherFold || place[s.Row] == 0 ||
				split.RoleOf(s.Learner, int(s.Row-log.Start[s.Learner])) != data.Tests {
				continue
			}
			if given[place[s.Row]-1] >= 0 {
				doubled.add(s.Learner, s.Row)
			}
			given[place[s.Row]-1], used[i] = s.P, true
		}
		for p := range fold.Tested.Among(given) {
			if !(p.P >= 0) {
				missing.add(p.Learner, p.Row)
				if p.Row == log.Start[p.Learner] {
					firsts.add(p.Learner, p.Row)
				}
			}
		}
		byFold = append(byFold, given)
	}
	for i, s := range scores {
		if !used[i] {
			stray.add(s.Learner, s.Row)
		}
		if s.Contradicts(log) {
			contradicting.add(s.Learner, s.Row)
		}
	}
	refuse := func(f fault, problem, remedy string) error {
		return option.Errorf(problem+", such as position %d of learner %.60q: "+remedy, f.count,
			f.row-log.Start[f.learner]+1, log.Learners[f.learner])
	}
	const sameFolds = "give 'folds' and 'compare' the same log, and the same {Fold}, {Split} and {seed}"
	switch {
	case stray.count > 0:
		return nil, refuse(stray, "predicts answers that are not tested here (%d)", sameFolds)
	case doubled.count > 0:
		return nil, refuse(doubled, "predicts some answers again (%d)",
			"give each one row, and tell repeats apart by a column fold or seed")
	case missing.count > firsts.count:
		return nil, refuse(missing, "lacks test answers (%d)", sameFolds)
	case contradicting.count > 0:
		return nil, refuse(contradicting, "gives answers another outcome or item than the log (%d)",
			"keep the order, or the positions, that 'folds' writes")
	case missing.count > 0:
		return nil, refuse(missing, "lacks learners' first answers (%d)",
			"{SkipFirst} leaves those out for every model")
	}
	return byFold, nil
}
