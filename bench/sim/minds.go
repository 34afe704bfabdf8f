package sim

import (
	"math"
	"math/rand/v2"
)

// Kind is how the learners of a class learn and forget.
type Kind int

const (
	// Improving learners have one ability, and gain a little with practice.
	Improving Kind = iota
	// Lasting learners acquire unrelated skills for good, and guess and slip, as in Bayesian knowledge tracing.
	Lasting
	// Forgetting learners lose each skill by a power law, and keep it the longer for spaced successes.
	Forgetting
	// Correlated learners have a general ability, and a gift of their own for each skill.
	Correlated
)

type attempt struct {
	skill      int
	difficulty float64
	time       int64
}

type mind interface {
	chance(attempt) float64
	learn(a attempt, right bool)
}

// knowable is a mind whose best forecast can be worked out from its answers alone.
type knowable interface {
	forecast(skill int, at int64) float64
}

func (k Kind) newMind(rng *rand.Rand, skills int) mind {
	switch k {
	case Lasting:
		return newLasting(rng, skills)
	case Forgetting:
		return make(forgetting, skills)
	case Correlated:
		return newCorrelated(rng, skills)
	}
	return &improving{rng.NormFloat64(), map[int]float64{}}
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// likelihood is the chance of an outcome.
func likelihood(chance float64, right bool) float64 {
	if right {
		return chance
	}
	return 1 - chance
}

type improving struct {
	ability  float64
	practice map[int]float64
}

func (m *improving) chance(a attempt) float64 {
	return 1 / (1 + math.Exp(a.difficulty-m.ability-0.3*math.Sqrt(m.practice[a.skill])))
}

func (m *improving) learn(a attempt, _ bool) { m.practice[a.skill]++ }

type lasting struct {
	rng *rand.Rand
	// known is 1 or 0 for each skill, and belief its chance given the answers.
	known, belief []float64
}

func newLasting(rng *rand.Rand, skills int) *lasting {
	m := &lasting{rng, make([]float64, skills), make([]float64, skills)}
	for skill := range skills {
		m.belief[skill] = spread(skill, math.Sqrt2, 0.1, 0.5)
		if rng.Float64() < m.belief[skill] {
			m.known[skill] = 1
		}
	}
	return m
}

func (*lasting) given(skill int, known float64) float64 {
	guess, slip := spread(skill, math.E, 0.1, 0.3), spread(skill, math.Pi, 0.05, 0.15)
	return known*(1-slip) + (1-known)*guess
}

func (m *lasting) chance(a attempt) float64 { return m.given(a.skill, m.known[a.skill]) }

func (m *lasting) forecast(skill int, _ int64) float64 { return m.given(skill, m.belief[skill]) }

func (m *lasting) learn(a attempt, right bool) {
	rate, belief := spread(a.skill, math.Phi, 0.05, 0.25), &m.belief[a.skill]
	*belief *= likelihood(m.given(a.skill, 1), right) / likelihood(m.given(a.skill, *belief), right)
	*belief += rate * (1 - *belief)
	if m.rng.Float64() < rate {
		m.known[a.skill] = 1
	}
}

// forgetting hides nothing: each skill's memory follows from its answers.
type forgetting []struct {
	strength, days float64
	last           int64
}

func (m forgetting) kept(skill int, at int64) float64 {
	if m[skill].days == 0 {
		return 0
	}
	return math.Pow(1+float64(at-m[skill].last)/86400/m[skill].days, -0.6)
}

func (m forgetting) forecast(skill int, at int64) float64 {
	const guess, slip = 0.15, 0.04
	return guess + (1-guess-slip)*m[skill].strength*m.kept(skill, at)
}

func (m forgetting) chance(a attempt) float64 {
	typical := m.forecast(a.skill, a.time)
	return sigmoid(math.Log(typical/(1-typical)) - a.difficulty/3)
}

func (m forgetting) learn(a attempt, right bool) {
	s, first, lost := &m[a.skill], spread(a.skill, math.Sqrt2, 0.5, 3), 1-m.kept(a.skill, a.time)
	if right {
		s.strength += 0.5 * (1 - s.strength)
		s.days = max(first, s.days*(1.1+4*lost))
	} else {
		s.strength += 0.25 * (0.8 - s.strength)
		s.days = max(first, 0.7*s.days)
	}
	s.last = a.time
}

// The ability and the gifts are each drawn from a standard normal, and weighed on a grid of these points.
const gridPoints, gridStep, giftShare = 25, 0.3, 0.7

type correlated struct {
	ability float64
	gifts   []float64
	history [][]outcome // by skill
	// forecasts is worked out once, when the history is whole.
	forecasts []float64
}

type outcome struct {
	difficulty float64
	right      bool
}

func newCorrelated(rng *rand.Rand, skills int) *correlated {
	m := &correlated{ability: rng.NormFloat64(), history: make([][]outcome, skills)}
	for range skills {
		m.gifts = append(m.gifts, rng.NormFloat64())
	}
	return m
}

func (*correlated) given(skill, practice int, ability, gift, difficulty float64) float64 {
	return sigmoid(spread(skill, math.Sqrt2, -1, 1) + 0.4*math.Log1p(float64(practice)) + ability + giftShare*gift -
		difficulty/2)
}

func (m *correlated) chance(a attempt) float64 {
	return m.given(a.skill, len(m.history[a.skill]), m.ability, m.gifts[a.skill], a.difficulty)
}

func (m *correlated) learn(a attempt, right bool) {
	m.history[a.skill] = append(m.history[a.skill], outcome{a.difficulty, right})
}

func gridPoint(i int) (x, density float64) {
	x = gridStep * float64(i-gridPoints/2)
	return x, math.Exp(-x * x / 2)
}

// overGifts sums, for one ability, the likelihood of a skill's answers, alone and with a further right one.
func (m *correlated) overGifts(skill int, ability float64) (answers, andRight float64) {
	for i := range gridPoints {
		gift, weight := gridPoint(i)
		for practice, o := range m.history[skill] {
			weight *= likelihood(m.given(skill, practice, ability, gift, o.difficulty), o.right)
		}
		answers += weight
		andRight += weight * m.given(skill, len(m.history[skill]), ability, gift, 0)
	}
	return answers, andRight
}

func (m *correlated) forecast(skill int, _ int64) float64 {
	if m.forecasts == nil {
		m.forecasts = make([]float64, len(m.history))
		total, chances := 0.0, make([]float64, len(m.history))
		for i := range gridPoints {
			ability, weight := gridPoint(i)
			for s := range m.history {
				answers, andRight := m.overGifts(s, ability)
				weight, chances[s] = weight*answers, andRight/answers
			}
			for s, chance := range chances {
				m.forecasts[s] += weight * chance
			}
			total += weight
		}
		for s := range m.forecasts {
			m.forecasts[s] /= total
		}
	}
	return m.forecasts[skill]
}
