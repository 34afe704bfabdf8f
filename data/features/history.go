// Package features turns what a learner has done so far into the numbers that describe their next
// question. It is the only place that does so, for training and for live use alike, and it never
// sees an outcome before it has described the question.
//
// A Ledger does the work, for skills and items that are numbered from zero. A History keeps a live
// learner's by any key, and lends a Ledger the few that one question needs.
package features

import (
	"slices"
	"sync"
)

// Question is what is known about an answer before its outcome. Skills and Item only tell one from
// another, so they need not come from a model's vocabulary.
type Question struct {
	Skills  []uint64 // at least one
	Item    uint64
	HasItem bool
	Time    int64 // Unix milliseconds; read only in a timed history
	Prior   Prior
	// Chains has one for each skill, or none unless the history serves Belief.
	Chains []*Chain
}

// History is a summary of one learner's answers, which grows with the skills and items met but not
// with the number of answers. Its fields are those of a Ledger, and their names are a saved learner's.
type History struct {
	Timed             bool
	Overall, Openings Trace
	Skills            map[uint64]Trace
	Items             map[uint64]Visit
	// Practice is nil unless the history serves forgetting curves.
	Practice map[uint64]Practice
}

// NoSkill is the key under which answers without a skill are traced.
const NoSkill = 1<<64 - 1

// NewHistory starts an empty history.
func NewHistory(timed bool) *History {
	return &History{Timed: timed, Skills: map[uint64]Trace{}, Items: map[uint64]Visit{}}
}

// Excerpt is a copy of as much of a history as one question touches.
type Excerpt struct {
	Ledger
	// Question has the ledger's numbers in place of the history's keys.
	Question Question
}

// Take reuses the excerpt's memory.
func (x *Excerpt) Take(h *History, q *Question) {
	x.skillsMet, x.itemsMet = x.skillsMet[:0], x.itemsMet[:0]
	x.Kinds, x.Timed, x.Overall, x.Openings = Everything, h.Timed, h.Overall, h.Openings
	x.Skills, x.Practice = x.Skills[:0], x.Practice[:0]
	x.Items = append(x.Items[:0], h.Items[q.Item])
	numbers := x.Question.Skills[:0]
	for _, skill := range q.Skills {
		numbers = append(numbers, uint64(slices.Index(q.Skills, skill)))
		x.Skills = append(x.Skills, h.Skills[skill])
		if h.Practice != nil {
			x.Practice = append(x.Practice, h.Practice[skill])
		}
	}
	x.Question = *q
	x.Question.Skills, x.Question.Item = numbers, 0
}

var excerpts = sync.Pool{New: func() any { return new(Excerpt) }}

// Record adds the answer to a question.
func (h *History) Record(q *Question, right bool) {
	x := excerpts.Get().(*Excerpt)
	defer excerpts.Put(x)
	x.Take(h, q)
	x.Record(&x.Question, right)

	h.Overall, h.Openings = x.Overall, x.Openings
	for i, number := range x.Question.Skills {
		h.Skills[q.Skills[i]] = x.Skills[number]
		if h.Practice != nil {
			h.Practice[q.Skills[i]] = x.Practice[number]
		}
	}
	if q.HasItem {
		h.Items[q.Item] = x.Items[0]
	}
}
