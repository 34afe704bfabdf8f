package features

// Kinds is a set of the two kinds of feature.
type Kinds int

const (
	// Counts follow from a learner's answers alone, so they are the same in every fold.
	Counts Kinds = 1 << iota
	// Estimates also need each question's Prior, which is fitted on other learners.
	Estimates

	Everything = Counts | Estimates
)

// Ledger is a summary of one learner's answers. A question's skills and item are positions in its lists.
type Ledger struct {
	// Kinds is the features that it records and describes. The others mean nothing.
	Kinds Kinds
	// Timed measures gaps in minutes, not in steps.
	Timed   bool
	Overall Trace
	// Openings has only estimates, from the first answer to each skill.
	Openings Trace
	Skills   []Trace
	Items    []Visit
	// Practice is empty unless the ledger serves forgetting curves.
	Practice []Practice

	skillsMet, itemsMet []uint64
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
const fastRecency, slowRecency = 0.35, 0.08

// priorEvidence is the precision of an ability before any answer.
const priorEvidence = 1.5

// Reset readies the ledger for another learner, at a cost that does not grow with the number of items.
func (l *Ledger) Reset() {
	l.Overall, l.Openings = Trace{}, Trace{}
	for _, skill := range l.skillsMet {
		l.Skills[skill] = Trace{}
		if len(l.Practice) > 0 {
			l.Practice[skill] = Practice{}
		}
	}
	for _, item := range l.itemsMet {
		l.Items[item] = Visit{}
	}
	l.skillsMet, l.itemsMet = l.skillsMet[:0], l.itemsMet[:0]
}

// Record adds the answer to a question. With Estimates, it returns the chance that they gave a right answer.
func (l *Ledger) Record(q *Question, right bool) (expected float64) {
	if len(l.Practice) > 0 {
		l.practise(q)
	}
	if l.Kinds&Estimates != 0 {
		expected = l.estimate(q, right)
	}
	step := l.Overall.Count
	for i, skill := range q.Skills {
		trace := &l.Skills[skill]
		if trace.Count == 0 {
			l.skillsMet = append(l.skillsMet, skill)
		}
		if i < len(q.Chains) {
			chain := q.Chains[i]
			trace.Known = chain.Next(chain.Given(trace.known(chain), right))
		}
		trace.visit(q.Time, step, right)
		if l.Kinds&Counts != 0 {
			trace.count()
		}
		if len(l.Practice) > 0 {
			l.Practice[skill].Then = l.standing()
		}
	}
	l.Overall.visit(q.Time, step, right)
	if l.Kinds&Counts != 0 {
		l.Overall.count()
	}
	if q.HasItem {
		if !l.metItem(q) {
			l.itemsMet = append(l.itemsMet, q.Item)
		}
		l.Items[q.Item].visit(q.Time, step, right)
	}
	return expected
}

func (v *Visit) visit(time int64, step int32, right bool) {
	v.Time, v.Step, v.Right = time, step, right
	v.Count++
}

// count takes in the trace's last visit.
func (t *Trace) count() {
	t.tally(t.Right)
	if t.Right {
		t.Rights++
		t.Streak++
		t.LastRight = t.Visit
	} else {
		t.Streak = 0
	}
	t.Recent[0] += fastRecency * (t.sign() - t.Recent[0])
	t.Recent[1] += slowRecency * (t.sign() - t.Recent[1])
}

func (l *Ledger) estimate(q *Question, right bool) (expected float64) {
	outcome := float64(oneIf(right))
	base := q.Prior.Logit(l.Context(q)) + l.Overall.Ability
	expected = sigmoid(base + l.skillAbility(q))
	l.Overall.estimate(outcome, sigmoid(base))
	for _, skill := range q.Skills {
		trace := &l.Skills[skill]
		if trace.Count == 0 {
			l.Openings.estimate(outcome, sigmoid(base+l.Openings.Ability))
		}
		trace.estimate(outcome, expected)
	}
	return expected
}

func (t *Trace) estimate(outcome, expected float64) {
	surprise := outcome - expected
	t.Surprise[0] += fastRecency * (surprise - t.Surprise[0])
	t.Surprise[1] += slowRecency * (surprise - t.Surprise[1])
	// Old evidence fades, so that the estimate follows a learner who changes.
	t.Evidence = 0.99*t.Evidence + expected*(1-expected)
	t.Ability += surprise / (t.Evidence + priorEvidence)
}

// Context tells how the learner comes to a question.
func (l *Ledger) Context(q *Question) Context {
	switch {
	case l.metItem(q):
		return Retry + Context(oneIf(l.Items[q.Item].Right))
	case l.Overall.Count > 0:
		return AfterWrong - Context(oneIf(l.Overall.Right))
	default:
		return AfterRight
	}
}

func (l *Ledger) metItem(q *Question) bool { return q.HasItem && l.Items[q.Item].Count > 0 }

func (l *Ledger) skillAbility(q *Question) float64 {
	if len(q.Skills) == 1 {
		return l.Skills[q.Skills[0]].Ability
	}
	mean := 0.0
	for _, skill := range q.Skills {
		mean += l.Skills[skill].Ability / float64(len(q.Skills))
	}
	return mean
}
