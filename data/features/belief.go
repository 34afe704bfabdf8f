package features

import "math"

// Chain is one skill in Bayesian knowledge tracing: it is known or not, and may change after each answer.
type Chain struct{ Initial, Learn, Forget, Guess, Slip float64 }

// Right is the chance of a right answer, given the chance that the skill is known.
func (c *Chain) Right(known float64) float64 { return known*(1-c.Slip) + (1-known)*c.Guess }

// Given is the chance that the skill was known at an answer, once its outcome is seen.
func (c *Chain) Given(known float64, right bool) float64 {
	if right {
		return known * (1 - c.Slip) / c.Right(known)
	}
	return known * c.Slip / (1 - c.Right(known))
}

// Next is the chance that the skill is known at the following answer.
func (c *Chain) Next(given float64) float64 { return given*(1-c.Forget) + (1-given)*c.Learn }

func (t *Trace) known(c *Chain) float64 {
	if t.Count == 0 {
		return c.Initial
	}
	return t.Known
}

// Belief is the logit of a right answer by the question's Chains, in 2048ths. Several skills give the mean of
// their chances.
func (l *Ledger) Belief(q *Question) int16 {
	chance := 0.0
	for i, skill := range q.Skills {
		trace := &l.Skills[skill]
		chance += q.Chains[i].Right(trace.known(q.Chains[i])) / float64(len(q.Skills))
	}
	return fixed(math.Log(chance / (1 - chance)))
}
