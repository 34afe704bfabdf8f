package encode

import (
	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/bulk"
)

// route says what a walk works out.
type route struct {
	kinds  features.Kinds
	curves bool
	// primers, if set, stand in for each learner's own.
	primers []primer
}

// walker takes a ledger through one learner after another.
type walker struct {
	*Encoder
	ledger   features.Ledger
	primers  []primer
	question features.Question

	// These are kept here so that they are not allocated. Described has room for any kind of row.
	described   []int16
	coming      [lookAhead]asked
	comingItems [lookAhead]int32
	alone       features.Prior
}

// lookAhead is how many answers' items are fetched together, so that their cache misses overlap.
const lookAhead = 32

// walk visits each answer of these learners, with the ledger of those before it. At the visit, the walker's
// question is that answer's, and the visit ends by recording it.
func (e *Encoder) walk(learners []int32, r route, visit func(w *walker, answer int, a asked)) {
	w := e.takeWalker(r)
	defer e.walkers.Put(w)
	for _, learner := range learners {
		if r.primers == nil && r.kinds&features.Estimates != 0 {
			w.primers = e.primersOf(learner)
		}
		first, end := e.log.Rows(learner)
		for from := first; from < end; from += lookAhead {
			w.walkSome(from, min(lookAhead, end-from), visit)
		}
		w.ledger.Reset()
	}
}

func (w *walker) walkSome(from, count int, visit func(w *walker, answer int, a asked)) {
	for i := range count {
		w.coming[i] = w.asked(from + i)
		w.comingItems[i] = w.itemOf(w.coming[i])
	}
	for _, stage := range w.primers {
		stage.fetch(w.comingItems[:count])
	}
	for i, a := range w.coming[:count] {
		w.prime(w.primers, a, &w.question.Prior)
		w.pose(&w.question, a)
		visit(w, from+i, a)
	}
}

func (w *walker) record(answer int) (expected float64) {
	return w.ledger.Record(&w.question, w.log.Outcome[answer] == data.Right)
}

// takeWalker reuses one if it can, as a ledger has a place for every item.
func (e *Encoder) takeWalker(r route) *walker {
	w, reused := e.walkers.Get().(*walker)
	if !reused {
		w = &walker{Encoder: e, described: e.pipeline.newRow(), ledger: features.Ledger{
			Timed:    e.pipeline.Timed(),
			Skills:   make([]features.Trace, e.skillCount),
			Items:    bulk.Make[features.Visit](len(e.items)),
			Practice: make([]features.Practice, e.skillCount),
		}}
	}
	w.question.Prior = features.Prior{}
	w.primers, w.ledger.Kinds = r.primers, r.kinds
	w.ledger.Practice = w.ledger.Practice[:0]
	if r.curves {
		w.ledger.Practice = w.ledger.Practice[:e.skillCount]
	}
	return w
}

func (e *Encoder) primersOf(learner int32) []primer {
	if e.heldOut != nil && e.heldOut[learner] != nil {
		return e.heldOut[learner]
	}
	return e.pipeline.primers
}
