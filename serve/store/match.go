package store

import (
	"errors"
	"slices"
	"time"

	"cldkt-gpu/internal/option"
)

// A row of a log is a stored answer if both have the same id or, where either has none, the same time and
// event. In a log with no times, the place in the history stands in for the time.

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

func (m *merger) withoutKnownTimes(logged, stored []Record) []Record {
	likenesses := []func(Record) string{
		func(r Record) string { return r.moment() + " " + r.Content() },
		func(r Record) string { return r.moment() + " " + r.Event() },
	}
	for _, likeness := range likenesses {
		logged, stored = pairOff(logged, stored, likeness)
	}
	// Answers that were stored with no time are exported with none, and then borrow a neighbour's.
	if m.log.Summary.WithoutTime > 0 {
		logged, _ = pairOff(logged, slices.DeleteFunc(stored, func(r Record) bool {
			return r.Time.UnixMilli() != 0
		}), Record.Event)
	}
	return logged
}

// pairOff drops pairs that are alike, of which at most one has an id.
func pairOff(logged, stored []Record, likeness func(Record) string) (restLogged, restStored []Record) {
	if len(logged) == 0 || len(stored) == 0 {
		return logged, stored
	}
	type kind struct {
		likeness string
		hasID    bool
	}
	waiting, paired := map[kind][]int{}, make([]bool, len(stored))
	for i, r := range stored {
		k := kind{likeness(r), r.ID != ""}
		waiting[k] = append(waiting[k], i)
	}
	for _, r := range logged {
		k := kind{likeness(r), r.ID == ""}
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

var errNotWhole = errors.New(
	"the answers do not start as the stored ones do; with no times to place them by, a log must hold whole histories")

// withoutKnownStart gives the answers that go on from the stored ones this time.
func withoutKnownStart(logged, stored []Record, at time.Time) ([]Record, error) {
	lacksID := func(r Record) bool { return r.ID == "" }
	if slices.ContainsFunc(logged, lacksID) || slices.ContainsFunc(stored, lacksID) {
		shared := min(len(stored), len(logged))
		sameEvent := func(a, b Record) bool { return a.Event() == b.Event() }
		if !slices.EqualFunc(logged[:shared], stored[:shared], sameEvent) {
			return nil, errNotWhole
		}
		logged = logged[shared:]
	}
	for i := range logged {
		logged[i].Time = at
	}
	return logged, nil
}
