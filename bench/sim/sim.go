// Package sim makes up answer logs, for tests and for timing.
package sim

import (
	"iter"
	"math"
	"math/rand/v2"
)

// Class describes a log. A learner's history depends on their number and the seed, and not on who else
// is in the class.
type Class struct {
	Seed uint64
	// Learners are numbered from First.
	Learners, First int
	// Answers is the length of a history or, with Ragged, the mean of lengths that vary widely.
	Answers int
	Ragged  bool
	// Items are shared out among Skills in runs.
	Skills, Items int
	// Untidy gives some items a second skill and some none, and some answers the time of the one before.
	Untidy bool
	// Kind says how learners learn, and CoinFlips makes every outcome random instead.
	Kind      Kind
	CoinFlips bool
}

// Answer is one answer, by numbers. Its Skills last until the next.
type Answer struct {
	Learner, Item int
	Skills        []int
	Time          int64 // Unix seconds
	Right         bool
}

const firstTime = 1_600_000_000

// All yields each learner's answers in turn, oldest first.
func (c Class) All() iter.Seq[Answer] {
	return func(yield func(Answer) bool) {
		for learner := c.First; learner < c.First+c.Learners; learner++ {
			if c.history(learner, yield) == nil {
				return
			}
		}
	}
}

// Truth returns the best forecast that a learner's whole history allows of a right answer to a typical item
// of a skill, at a time in Unix seconds. A class of the kind Improving has none, and nor has an Untidy one.
func (c Class) Truth(learner int) func(skill int, at int64) float64 {
	return c.history(learner, func(Answer) bool { return true }).(knowable).forecast
}

// history returns the learner's mind at its end, or nil if it was cut short.
func (c Class) history(learner int, yield func(Answer) bool) mind {
	rng := rand.New(rand.NewPCG(c.Seed, uint64(learner)))
	length, m := c.Answers, c.Kind.newMind(rng, c.Skills)
	if c.Ragged {
		length = 1 + int(rng.ExpFloat64()*float64(c.Answers))
	}
	a := Answer{Learner: learner, Item: rng.IntN(c.Items), Time: firstTime}
	for range length {
		// Learners work through neighbouring items, and come back later to others. Gaps reach five days.
		a.Item = (a.Item + 1) % c.Items
		if !c.Untidy || rng.IntN(20) > 0 {
			a.Time += int64(math.Exp(13 * rng.Float64()))
			if rng.IntN(2) == 0 {
				a.Item = rng.IntN(c.Items)
			}
		}
		skill := a.Item * c.Skills / c.Items
		asked := attempt{skill, Difficulty(a.Item), a.Time}
		chance := m.chance(asked)
		if c.CoinFlips {
			chance = 0.5
		}
		a.Skills, a.Right = c.skillsOf(a.Skills[:0], a.Item, skill), rng.Float64() < chance
		m.learn(asked, a.Right)
		if !yield(a) {
			return nil
		}
	}
	return m
}

// Difficulty is the same in every class, so that a model of one can be tried on another.
func Difficulty(item int) float64 { return spread(item, math.Phi, -2, 2) }

// spread gives numbers an even spread of values, which an irrational stride keeps unrelated to any other.
func spread(number int, stride, low, high float64) float64 {
	_, fraction := math.Modf(float64(number) * stride)
	return low + (high-low)*fraction
}

func (c Class) skillsOf(skills []int, item, skill int) []int {
	switch {
	case c.Untidy && item%10 == 7:
		return skills
	case c.Untidy && item%3 == 0:
		return append(skills, skill, (skill+1)%c.Skills)
	}
	return append(skills, skill)
}
