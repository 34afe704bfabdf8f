// Package features turns what a learner has done so far into the numbers that describe their next
// question. It is the only place that does so, for training and for live use alike, and it never
// sees an outcome before it has described the question.
package features

// Question is what is known about an answer before its outcome. Keys only tell one skill or item
// from another, so they need not come from a model's vocabulary.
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
// with the number of answers.
type History struct {
	// Timed measures gaps in minutes, not in steps.
	Timed   bool
	Overall Trace
	// Openings traces only the first answer to each skill.
	Openings Trace
	Skills   map[uint64]Trace
	Items    map[uint64]Visit
	// Practice is nil unless the history serves forgetting curves.
	Practice map[uint64]Practice
}

// Visit is how often something was met, and how the last time went.
type Visit struct {
	Time        int64
	Step, Count int32
	Right       bool
}

// Trace is a record of answers to one skill, or to all.
type Trace struct {
	Visit
	Rights, Streak int32 // Streak counts the right answers since the last wrong one
	LastRight      Visit
	// Recent is moving averages of outcomes as +1 and -1, and Surprise of outcome minus expectation.
	Recent, Surprise [2]float64
	// Ability is a running estimate in logits, and Evidence is its precision.
	Ability, Evidence float64
	// Passes and Fails count right and wrong answers, fading as later ones come.
	Passes, Fails float32
	// Known is the chance that the skill is known, by its Chain.
	Known float64
}

// The weights that the fast and the slow moving averages give to a new answer.
var recency = [2]float64{0.35, 0.08}

// The precision of an ability before any answer.
const overallEvidence, skillEvidence = 1.5, 1.5

// NoSkill is the key under which answers without a skill are traced.
const NoSkill = 1<<64 - 1

// NewHistory starts an empty history.
func NewHistory(timed bool) *History {
	return &History{Timed: timed, Skills: map[uint64]Trace{}, Items: map[uint64]Visit{}}
}

// Reset empties the history for another learner.
func (h *History) Reset() {
	// Clearing a map costs its largest past size, which one long history should not impose on all.
	if len(h.Skills)+len(h.Items) > 512 {
		h.Skills, h.Items = map[uint64]Trace{}, map[uint64]Visit{}
		if h.Practice != nil {
			h.Practice = map[uint64]Practice{}
		}
	}
	h.Overall, h.Openings = Trace{}, Trace{}
	clear(h.Skills)
	clear(h.Items)
	clear(h.Practice)
}

// Record adds the answer to a question.
func (h *History) Record(q *Question, right bool) {
	if h.Practice == nil {
		h.record(q, right)
		return
	}
	h.practise(q, right)
}

func (h *History) record(q *Question, right bool) {
	skills, skillAbility := q.Skills, h.skillAbility(q)
	visit := Visit{Time: q.Time, Step: h.Overall.Count, Right: right}
	base := q.Prior.Logit(h.Context(q)) + h.Overall.Ability
	for i, skill := range skills {
		trace := h.Skills[skill]
		if i < len(q.Chains) {
			trace.Known = q.Chains[i].Next(q.Chains[i].Given(trace.known(q.Chains[i]), right))
		}
		if trace.Count == 0 {
			h.Openings.record(visit, sigmoid(base+h.Openings.Ability), skillEvidence)
		}
		trace.record(visit, sigmoid(base+skillAbility), skillEvidence)
		h.Skills[skill] = trace
	}
	h.Overall.record(visit, sigmoid(base), overallEvidence)
	if q.HasItem {
		visit.Count = h.Items[q.Item].Count + 1
		h.Items[q.Item] = visit
	}
}

func (t *Trace) record(visit Visit, expected, priorEvidence float64) {
	visit.Count = t.Count + 1
	t.Visit = visit
	t.tally(visit.Right)
	outcome := 0.0
	if visit.Right {
		outcome = 1
		t.Rights, t.Streak, t.LastRight = t.Rights+1, t.Streak+1, visit
	} else {
		t.Streak = 0
	}
	for i, weight := range recency {
		t.Recent[i] += weight * (2*outcome - 1 - t.Recent[i])
		t.Surprise[i] += weight * (outcome - expected - t.Surprise[i])
	}
	// Old evidence fades, so that the estimate follows a learner who changes.
	t.Evidence = 0.99*t.Evidence + expected*(1-expected)
	t.Ability += (outcome - expected) / (t.Evidence + priorEvidence)
}

// Context tells how the learner comes to a question.
func (h *History) Context(q *Question) Context {
	visit, met := Visit{}, false
	if q.HasItem {
		visit, met = h.Items[q.Item]
	}
	switch {
	case met && visit.Right:
		return Revisit
	case met:
		return Retry
	case h.Overall.Count > 0 && !h.Overall.Right:
		return AfterWrong
	default:
		return AfterRight
	}
}

// Ability is the learner's estimated advantage on a question, in logits.
func (h *History) Ability(q *Question) float64 { return h.Overall.Ability + h.skillAbility(q) }

func (h *History) skillAbility(q *Question) (mean float64) {
	skills := q.Skills
	for _, skill := range skills {
		mean += h.Skills[skill].Ability / float64(len(skills))
	}
	return mean
}
