package features

import "slices"

// Undo takes a History back to an earlier point. It holds only what has changed since.
type Undo struct {
	Overall, Openings Trace
	Skills            []keyed[Trace]
	Items             []keyed[Visit]
	Practice          []keyed[Practice]
}

type keyed[T any] struct {
	Key   uint64
	Value T
}

// Begin makes the history as it is now the point to go back to.
func (u *Undo) Begin(h *History) {
	*u = Undo{h.Overall, h.Openings, u.Skills[:0], u.Items[:0], u.Practice[:0]}
}

// Note must come before each Record that is to be undone.
func (u *Undo) Note(h *History, q *Question) {
	for _, skill := range q.Skills {
		u.Skills = append(u.Skills, keyed[Trace]{skill, h.Skills[skill]})
		if h.Practice != nil {
			u.Practice = append(u.Practice, keyed[Practice]{skill, h.Practice[skill]})
		}
	}
	if q.HasItem {
		u.Items = append(u.Items, keyed[Visit]{q.Item, h.Items[q.Item]})
	}
}

// Apply takes the history back.
func (u *Undo) Apply(h *History) {
	h.Overall, h.Openings = u.Overall, u.Openings
	restore(h.Skills, u.Skills)
	restore(h.Items, u.Items)
	restore(h.Practice, u.Practice)
}

func restore[T comparable](values map[uint64]T, earlier []keyed[T]) {
	var unmet T
	for _, was := range slices.Backward(earlier) {
		values[was.Key] = was.Value
		if was.Value == unmet {
			delete(values, was.Key)
		}
	}
}
