package format

import (
	"math"
	"time"

	"cldkt-gpu/internal/chunked"
)

// AddTime notes a row that a program gave, in place of a file. A zero time is a missing one.
func (r *Reader) AddTime(t time.Time) {
	milliseconds := NoTime
	if !t.IsZero() {
		milliseconds = float64(t.UnixMilli())
	}
	r.Rows++
	if r.options.MapRows {
		r.Taken.Add(true)
	}
	r.clock.times.Add(milliseconds)
}

// FinishGiven completes the Findings for the rows of AddTime.
func (r *Reader) FinishGiven() {
	r.Source, r.Format = "the answers given", "memory"
	if first := Earliest(&r.clock.times); !math.IsInf(first, 1) {
		r.RelativeTimes, r.CoarseTimes = IsRelative(int64(first)), !r.clock.tellsAttemptsApart()
		r.Times, r.clock = r.clock.times, clock{}
		if r.RelativeTimes {
			r.Spelling.TimeUnit = "s"
		}
	}
}

// Earliest is the first time in a column, or +Inf.
func Earliest(times *chunked.List[float64]) float64 {
	first := math.Inf(1)
	for row := range times.Len() {
		if t := *times.At(row); t < first {
			first = t
		}
	}
	return first
}
