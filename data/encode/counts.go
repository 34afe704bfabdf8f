package encode

import (
	"slices"
	"sync"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
)

// SharedCounts lets the runs on one log share the features that no fitting changes. They are worked out once, for
// all its learners, and a device holds them once. The log must not change meanwhile.
type SharedCounts struct {
	log             *data.Log
	answers, skills wholeLog
}

// wholeLog is the features.Counts of a whole log, in one kind of row.
type wholeLog struct {
	once sync.Once
	rows *Rows
	// extremes has two rows for each learner: the least of each of their features, and the greatest.
	extremes block
}

// NewSharedCounts does no work until a run needs them.
func NewSharedCounts(log *data.Log) *SharedCounts { return &SharedCounts{log: log} }

// suit says whether an encoder's counts are these. A tracker's features depend on the fit, and so do the skills that
// items lend to answers without any. A log of many parts is left out, as its counts might not fit in memory.
func (c *SharedCounts) suit(e *Encoder) bool {
	p := e.pipeline
	return c != nil && c.log == e.log && e.log.Len() <= PartAnswers &&
		p.Recipe.Features == features.All && len(p.trackers) == 0 && !e.lendsSkills
}

// of returns the whole log's rows of one kind.
func (c *SharedCounts) of(e *Encoder, kind rowKind) *wholeLog {
	whole := &c.answers
	if kind.curves {
		whole = &c.skills
	}
	whole.once.Do(func() {
		everyone := e.log.Everyone()
		whole.rows = e.rowsFor(kind, everyone, kind.columns(features.Counts), nil)
		e.fill(kind, whole.rows, everyone, features.Counts, nil)
		whole.measure()
	})
	return whole
}

func (c *wholeLog) measure() {
	own, start := &c.rows.own, c.rows.Start
	c.extremes = block{own.columns, make([]int16, 2*(len(start)-1)*len(own.columns))}
	parallel.Do(len(start)-1, func(learner int) {
		if start[learner] < start[learner+1] {
			low, high := own.extremes(int(start[learner]), int(start[learner+1]))
			copy(c.extremes.row(2*learner), low)
			copy(c.extremes.row(2*learner+1), high)
		}
	})
}

// extremesOf returns a few rows that have the ranges of all these learners' rows.
func (c *wholeLog) extremesOf(learners []int32) block {
	some := block{columns: c.extremes.columns}
	for _, learner := range learners {
		if c.rows.Start[learner] < c.rows.Start[learner+1] {
			some.values = append(some.values, c.extremes.row(2*int(learner))...)
			some.values = append(some.values, c.extremes.row(2*int(learner)+1)...)
		}
	}
	return some
}

// changedBy lists the columns in which a row of these learners may be changed, so that they cannot be shared.
func (c *wholeLog) changedBy(finishers []finisher, learners []int32) (columns []int) {
	r := ranges{make([]int16, features.All), make([]int16, features.All)}
	r.measureBlock(c.extremesOf(learners))
	for _, extreme := range [][]int16{r.Low, r.High} {
		finished := slices.Clone(extreme)
		finish(finishers, finished)
		for _, column := range c.rows.own.columns {
			if finished[column] != extreme[column] && !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	return columns
}
