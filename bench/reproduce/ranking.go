package main

import (
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/assess"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/metrics"
	"cldkt-gpu/train/study"
)

// comparison returns a grid's models on one set, or nil unless all are stored.
func (b *bench) comparison(g grid, s set) (c study.Comparison) {
	for _, spec := range g.models {
		c = append(c, b.stored(g, s, spec))
	}
	if slices.Contains(c, nil) {
		return nil
	}
	return c
}

// ranked is cells, with the best of each column marked, and those that its data does not tell from the best.
func (b *bench) ranked(g grid) string {
	t := b.cells(g)
	for column, s := range g.sets {
		c := b.comparison(g, s)
		if c == nil {
			continue
		}
		ranked, _ := c.Rank()
		for _, m := range ranked {
			cell := &t.Rows[slices.IndexFunc(c, func(e *study.Entry) bool { return e.Label == m.Model })][1+column]
			if m.AgainstBest == nil {
				*cell += " best"
			} else if !m.AgainstBest.Clear() {
				*cell += " †"
			}
		}
	}
	return b.finish(g, t, fmt.Sprintf("† is not told from the best by a 95%% interval that allows for all %d models.",
		len(g.models)))
}

// margins sets the default model beside the simplest that reads items, and beside its best rival.
func (b *bench) margins(g grid) string {
	t := texttable.Table{
		Header: []string{"Data, protocol", plus + " less logistic", "Best other model", plus + " less that"},
	}
	for _, s := range g.sets {
		c := b.comparison(g, s)
		if c == nil {
			t.Add(s.title(), notRun, "", "")
			continue
		}
		ours, rival, resampled := slices.Index(g.models, plus), 0, assess.Bootstrap(c.Contestants()...)
		for i, entry := range c {
			if i != ours && entry.Summary().Test.AUC > c[rival].Summary().Test.AUC {
				rival = i
			}
		}
		less := func(other int) string { return resampled[ours].Less(resampled[other], assess.Pairs(len(c))).String() }
		t.Add(s.title(), less(slices.Index(g.models, "logistic")), c[rival].Label, less(rival))
	}
	return b.finish(g, t, "Brackets hold the same intervals as above.")
}

// seeds shows how far the seed moves each model, and its worst run.
func (b *bench) seeds(g grid) string {
	t := texttable.Table{
		Header: []string{"Model", "Mean", "Against the best", "Each seed", "Worst run, less its fold's mean"},
	}
	c := b.comparison(g, g.sets[0])
	if c == nil {
		return notRun
	}
	ranked, verdict := c.Rank()
	for _, m := range ranked {
		folds, gap := len(m.Folds)/len(m.Seeds), "best"
		if m.AgainstBest != nil {
			gap = m.AgainstBest.String()
		}
		var worst metrics.Figure
		for i, run := range m.Folds {
			shortfall := run.Test.AUC
			for other := i % folds; other < len(m.Folds); other += folds {
				shortfall -= m.Folds[other].Test.AUC / metrics.Figure(len(m.Seeds))
			}
			worst = min(worst, shortfall)
		}
		each := fmt.Sprintf("%.3f", m.Seeds)
		t.Add(m.Model, m.Test.AUC.String(), gap, each[1:len(each)-1], worst.String())
	}
	t.Notes = []string{"Test AUC, as the mean of five folds.", verdict}
	return strings.TrimSpace(t.Markdown())
}
