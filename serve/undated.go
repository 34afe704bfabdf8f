package serve

import (
	"slices"
	"time"

	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

// A store may start from a log with no times, and later serve a model that reads them. As in a log, a learner's
// undated answers then take the time of their first dated one.

func (v *serving) isUndated(r store.Record) bool { return v.datesMatter && r.IsUndated() }

// lacksDate says that all of a learner's answers are undated, so that their next will change the state.
func (v *serving) lacksDate(l *live.Learner) bool {
	return v.datesMatter && l.Answers() > 0 && l.Last().UnixMilli() == 0
}

// firstDateOf is the time of the first answer to have one, or else the other time.
func firstDateOf(records []store.Record, other time.Time) time.Time {
	if i := slices.IndexFunc(records, func(r store.Record) bool { return r.Time.UnixMilli() > 0 }); i >= 0 {
		return records[i].Time
	}
	return other
}

func (v *serving) observeStored(l *live.Learner, records []store.Record, firstDate time.Time) error {
	answers, undated := make([]live.Answer, len(records)), 0
	for i, r := range records {
		answers[i] = r.Answer
		if v.isUndated(r) {
			undated = i + 1
		}
	}
	if undated > 0 {
		l.ObserveUndated(firstDate, answers[:undated]...)
	}
	return l.Observe(answers[undated:]...)
}
