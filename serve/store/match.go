package store

import (
	"fmt"
	"slices"
	"time"

	"cldkt-gpu/internal/option"
)

// A row of a log is a stored answer if both have the same id or, where either has none, the same time and
// question. In a log with no times, the place in the history stands in for the time.

// onceEach drops a row that repeats an earlier one, id and all.
func onceEach(logged []Record) (once []Record, _ error) {
	seen := map[string]Record{}
	for _, r := range logged {
		first, repeated := seen[r.id()]
		if repeated && (first.Content() != r.Content() || !first.Time.Equal(r.Time)) {
			return nil, option.Errorf("two answers have the answer_id %.100q; if that column does not name each "+
				"answer, give {Columns} answer_id=none", r.ID)
		}
		if !repeated {
			once = append(once, r)
		}
		if r.ID != "" {
			seen[r.id()] = r
		}
	}
	return once, nil
}

// withoutKnownIDs returns the log's and the store's answers, less those that share an id.
func (m *merger) withoutKnownIDs(logged, stored []Record) (restLogged, restStored []Record) {
	unmatched := map[string]Record{}
	for _, r := range stored {
		if r.ID != "" {
			unmatched[r.id()] = r
		}
	}
	for _, r := range logged {
		other, known := unmatched[r.id()]
		delete(unmatched, r.id())
		if !known {
			restLogged = append(restLogged, r)
		} else if other.Event() != r.Event() {
			m.counts.Differing++
		}
	}
	return restLogged, slices.DeleteFunc(slices.Clone(stored), func(r Record) bool {
		return r.ID != "" && unmatched[r.id()].ID == ""
	})
}

// blur is how a log or a client may have shortened a time.
type blur = func(time.Time) time.Time

func asItIs(t time.Time) time.Time        { return t }
func cutToSecond(t time.Time) time.Time   { return t.Truncate(time.Second) }
func roundToSecond(t time.Time) time.Time { return t.Round(time.Second) }
func cutToMinute(t time.Time) time.Time   { return t.Truncate(time.Minute) }
func cutToDay(t time.Time) time.Time      { return t.Truncate(24 * time.Hour) }

// comparison is what is done to a row's time, and to a stored answer's, before they are compared.
type comparison struct{ ofRow, ofStored blur }

// The comparisons, the closest first.
var (
	toTheSecond = []comparison{{asItIs, asItIs}, {asItIs, cutToSecond}, {asItIs, roundToSecond},
		{cutToSecond, asItIs}, {roundToSecond, asItIs}}
	toTheDay = slices.Concat(toTheSecond, []comparison{{asItIs, cutToMinute}, {asItIs, cutToDay}})
)

func (m *merger) withoutKnownTimes(logged, stored []Record) []Record {
	comparisons, coarse, rows := toTheSecond, m.log.Summary.CoarseTimes, len(logged)
	if coarse {
		comparisons = toTheDay
	}
	logged, stored = pairOff(logged, stored, comparisons[0], Record.Content)
	for _, c := range comparisons {
		logged, stored = pairOff(logged, stored, c, Record.Event)
	}
	// In a log whose later answers have times, those with none borrow a neighbour's.
	if m.log.Summary.WithoutTime > 0 {
		logged, stored = pairOff(logged, stored, comparison{func(time.Time) time.Time { return timeAt(0) }, asItIs},
			Record.Event)
	}
	// Within one day or minute, another outcome is another attempt, unless the log goes over stored answers.
	if coarse && len(logged) == rows {
		return logged
	}
	rows = len(logged)
	for _, c := range comparisons {
		logged, stored = pairOff(logged, stored, c, Record.question)
	}
	m.counts.Differing += rows - len(logged)
	return logged
}

// pairOff drops pairs that are alike, of which at most one has an id.
func pairOff(logged, stored []Record, c comparison, likeness func(Record) string) (restLogged, restStored []Record) {
	if len(logged) == 0 || len(stored) == 0 {
		return logged, stored
	}
	type kind struct {
		moment   int64
		likeness string
		hasID    bool
	}
	moments := make(map[int64]bool, len(logged))
	for _, r := range logged {
		moments[c.ofRow(r.Time).UnixMilli()] = true
	}
	waiting, paired := map[kind][]int{}, make([]bool, len(stored))
	for i, r := range stored {
		if moment := c.ofStored(r.Time).UnixMilli(); moments[moment] {
			k := kind{moment, likeness(r), r.ID != ""}
			waiting[k] = append(waiting[k], i)
		}
	}
	if len(waiting) == 0 {
		return logged, stored
	}
	for _, r := range logged {
		k := kind{c.ofRow(r.Time).UnixMilli(), likeness(r), r.ID == ""}
		if len(waiting[k]) == 0 {
			k.hasID = false
		}
		if places := waiting[k]; len(places) > 0 {
			paired[places[0]], waiting[k] = true, places[1:]
		} else {
			restLogged = append(restLogged, r)
		}
	}
	for i, r := range stored {
		if !paired[i] {
			restStored = append(restStored, r)
		}
	}
	return restLogged, restStored
}

// withoutKnownStart gives the rows that go on from the stored answers. WasDeleted also gets the number of answers
// that the history has before the row.
func (m *merger) withoutKnownStart(logged, stored []Record,
	wasDeleted func(Record, int) bool) (rest []Record, _ error) {
	lacksID := func(r Record) bool { return r.ID == "" }
	if !slices.ContainsFunc(logged, lacksID) && !slices.ContainsFunc(stored, lacksID) {
		stored = nil
	}
	// Any more new grades, and the log is more likely another sitting of the same questions.
	all, mayDiffer := len(stored), max(1, min(len(logged), len(stored))/10)
	for i, r := range logged {
		switch {
		case len(stored) > 0 && r.Event() == stored[0].Event():
			stored = stored[1:]
		case wasDeleted(r, all-len(stored)+len(rest)):
		case len(stored) == 0:
			rest = append(rest, r)
		case r.question() == stored[0].question() && (stored[0].ID != "" || mayDiffer > 0):
			if stored[0].ID == "" {
				mayDiffer--
			}
			stored = stored[1:]
			m.counts.Differing++
		default:
			return nil, fmt.Errorf("its answer %d is not the stored one; a log with no times must hold whole "+
				"histories in their first order, or else have a column answer_id", i+1)
		}
	}
	return rest, nil
}
