package serve

import (
	"cmp"
	"context"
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

// firstDateOf is the time of the first answer to have one, or else that of the undated.
func firstDateOf(records []store.Record) time.Time {
	if i := slices.IndexFunc(records, func(r store.Record) bool { return r.Time.UnixMilli() > 0 }); i >= 0 {
		return records[i].Time
	}
	return time.UnixMilli(0)
}

// dateFor also serves a history with no date. In a log, that takes the time of its next answer or, with none, the
// log's first time.
func (v *serving) dateFor(records []store.Record, o occasion) (time.Time, error) {
	if len(records) == 0 || !v.isUndated(records[len(records)-1]) {
		return firstDateOf(records), nil
	}
	at := cmp.Or(o.at, time.Now())
	if o.nextAnswer {
		return at, nil
	}
	if v.firstTime.Load() == nil {
		first, err := v.store.FirstTime(context.Background())
		if err != nil {
			return at, err
		}
		if first.UnixMilli() <= 0 {
			first = time.Now()
		}
		v.firstTime.Store(&first)
	}
	return slices.MinFunc([]time.Time{at, *v.firstTime.Load()}, time.Time.Compare), nil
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
