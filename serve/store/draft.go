package store

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// draft is what a transaction is about to write. One call's lies over its group's, so that a refusal
// can drop it alone.
type draft struct {
	under   *draft
	heads   map[key]head
	byKey   map[key]*Record // under idKey and tieKey
	answers []row
	twins   map[twinRow][]byte // that answers replace, with their marks
}

func newDraft(under *draft) *draft {
	return &draft{under: under, heads: map[key]head{}, byKey: map[key]*Record{}, twins: map[twinRow][]byte{}}
}

func (d *draft) take(other *draft) {
	maps.Copy(d.heads, other.heads)
	maps.Copy(d.byKey, other.byKey)
	maps.Copy(d.twins, other.twins)
	d.answers = append(d.answers, other.answers...)
}

// current is the candidate's head and earlier answer, were the draft written.
func (d *draft) current(c *candidate) (head, *Record) {
	if d == nil {
		return c.head, c.earlier
	}
	h, earlier := d.under.current(c)
	if own, changed := d.heads[c.key]; changed {
		h = own
	}
	if own := d.byKey[key(slices.Concat(c.idKey, c.tieKey))]; own != nil {
		earlier = own
	}
	return h, earlier
}

func (d *draft) addAll(a *addition) (receipts []Receipt, err error) {
	receipts = make([]Receipt, len(a.candidates))
	for i := range a.candidates {
		if receipts[i], err = d.add(&a.candidates[i], a.now); err != nil {
			return nil, &Refusal{i, err}
		}
	}
	return receipts, nil
}

func (d *draft) add(c *candidate, now func(time.Time) time.Time) (Receipt, error) {
	h, earlier := d.current(c)
	same := earlier != nil && earlier.Content() == c.Content() && (c.Time.IsZero() || earlier.moment() == c.moment())
	switch {
	case same || c.deleted:
		return Receipt{Answers: int(h.answers), Duplicate: true, Deleted: !same}, nil
	case earlier != nil:
		return Receipt{}, fmt.Errorf("%w with answer_id %.100q", ErrConflict, c.ID)
	}
	hasTwin := d.claimTwin(c, &h)
	switch {
	case hasTwin && c.ID == "":
		return Receipt{Answers: int(h.answers), Duplicate: true}, nil
	case h.answers >= MaxHistory:
		return Receipt{}, ErrFull
	}
	r := c.Record
	if r.Time.IsZero() {
		r.Time = now(h.last())
	}
	before := h
	h.learn(c.learner)
	d.answers = append(d.answers, h.append(&r))
	d.heads[c.key], d.byKey[key(c.key.tieKey(r))] = h, &r
	if c.idKey != nil {
		d.byKey[key(c.idKey)] = &r
	}
	return Receipt{Answers: int(h.answers), Duplicate: hasTwin, stored: r, before: before}, nil
}
