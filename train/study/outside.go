package study

import (
	"fmt"
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Outside reads predictions that were made elsewhere, as a finished entry. Under each seed they must cover
// every test answer of every fold once, and no other answer.
func (d *Data) Outside(label string, paths []string) (*Entry, error) {
	scores, seeds, err := d.Log.ReadScores(paths)
	switch {
	case err != nil:
		return nil, err
	case len(scores) == 0:
		return nil, fmt.Errorf("%s holds no predictions", label)
	case seeds > MaxSeeds:
		return nil, fmt.Errorf("%s has %d seeds, and the limit is %d", label, seeds, MaxSeeds)
	}
	entry, bySeed := &Entry{Label: label, Seeds: seeds}, make([][]data.Score, seeds)
	for _, s := range scores {
		bySeed[s.Seed] = append(bySeed[s.Seed], s)
	}
	for seed, scores := range bySeed {
		runs, err := d.cover(scores)
		if err != nil && seeds > 1 {
			return nil, fmt.Errorf("%s, under seed %d of %d, %w", label, seed+1, seeds, err)
		} else if err != nil {
			return nil, fmt.Errorf("%s %w", label, err)
		}
		for _, run := range runs {
			run.Label, run.Result.Model, run.Result.Seed = label, label, seed+1
		}
		entry.Runs = append(entry.Runs, runs...)
	}
	return entry, nil
}

// fault counts the answers that are wrong in one way, and keeps the first as an example.
type fault struct {
	count        int
	learner, row int32
}

func (f *fault) add(learner, row int32) {
	if f.count++; f.count == 1 {
		f.learner, f.row = learner, row
	}
}

// cover makes a run for each fold from one seed's predictions.
func (d *Data) cover(scores []data.Score) (runs []*Run, _ error) {
	var stray, doubled, missing, firsts, contradicting fault
	used := make([]bool, len(scores))
	for _, split := range d.Splits {
		// place is where a test answer's score goes, plus one.
		place, given := make([]int32, d.Log.Len()), slices.Repeat([]float32{float32(math.NaN())}, d.Log.Count(split.Test))
		next := int32(0)
		for _, row := range d.Log.RowsOf(split.Test) {
			next++
			place[row] = next
		}
		for i, s := range scores {
			if otherFold := min(s.Fold, split.By.Fold) > 0 && s.Fold != split.By.Fold; otherFold || place[s.Row] == 0 ||
				split.RoleOf(s.Learner, int(s.Row-d.Log.Start[s.Learner])) != data.Tests {
				continue
			}
			if given[place[s.Row]-1] >= 0 {
				doubled.add(s.Learner, s.Row)
			}
			given[place[s.Row]-1], used[i] = s.P, true
		}
		for p := range d.Tested(split).Among(given) {
			if !(p.P >= 0) {
				if missing.add(p.Learner, p.Row); p.Row == d.Log.Start[p.Learner] {
					firsts.add(p.Learner, p.Row)
				}
			}
		}
		result := &Result{Fold: split.By.Fold, Status: Finished}
		result.Record, result.TestScores = model.Record{Protocol: d.Log.Protocol, Split: split.By.String(), Valid: metrics.Measure(nil, nil)}, given
		runs = append(runs, &Run{Split: split, Result: result, data: d})
	}
	for i, s := range scores {
		if !used[i] {
			stray.add(s.Learner, s.Row)
		}
		if s.Contradicts(d.Log) {
			contradicting.add(s.Learner, s.Row)
		}
	}
	refuse := func(f fault, problem, remedy string) error {
		return fmt.Errorf(problem+", such as position %d of learner %.60q: %s", f.count, f.row-d.Log.Start[f.learner]+1, d.Log.Learners[f.learner], remedy)
	}
	const sameFolds = "give 'folds' and 'compare' the same log, and the same --fold, --split and --seed"
	switch {
	case stray.count > 0:
		return nil, refuse(stray, "predicts answers that are not tested here (%d)", sameFolds)
	case doubled.count > 0:
		return nil, refuse(doubled, "predicts some answers again (%d)", "give each one row, and tell repeats apart by a column fold or seed")
	case missing.count > firsts.count:
		return nil, refuse(missing, "lacks test answers (%d)", sameFolds)
	case contradicting.count > 0:
		return nil, refuse(contradicting, "gives answers another outcome or item than the log (%d)", "keep the order, or the positions, that 'folds' writes")
	case missing.count > 0:
		return nil, refuse(missing, "lacks learners' first answers (%d)", "--skip-first leaves those out for every model")
	}
	return runs, nil
}
