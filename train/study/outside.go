package study

import (
	"fmt"

	"cldkt-gpu/assess"
	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Outside reads predictions that were made elsewhere, as a finished entry.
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
	var folds []assess.Fold
	for _, split := range d.Splits {
		folds = append(folds, assess.Fold{Split: split, Tested: d.Tested(split)})
	}
	for seed, scores := range bySeed {
		byFold, err := assess.Cover(d.Log, folds, scores)
		if err != nil && seeds > 1 {
			return nil, fmt.Errorf("%s, under seed %d of %d, %w", label, seed+1, seeds, err)
		} else if err != nil {
			return nil, fmt.Errorf("%s %w", label, err)
		}
		for fold, split := range d.Splits {
			result := &Result{Fold: split.By.Fold, Seed: seed + 1, Status: Finished}
			result.Record = model.Record{Model: label, Protocol: d.Log.Protocol, Split: split.By.String(),
				Valid: metrics.Measure(nil, nil)}
			result.TestScores = byFold[fold]
			entry.Runs = append(entry.Runs, &Run{Label: label, Split: split, Result: result, data: d})
		}
	}
	return entry, nil
}
