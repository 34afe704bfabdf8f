package features

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// past is an answer, for a restatement that keeps no state: it works every feature out from the list of
// all earlier answers.
type past struct {
	Question
	step  int
	right bool
}

type plain struct {
	timed   bool
	answers []past
}

func (p plain) where(keep func(past) bool) []past {
	return slices.DeleteFunc(slices.Clone(p.answers), func(a past) bool { return !keep(a) })
}

func (p plain) onSkill(skill uint64) []past {
	return p.where(func(a past) bool { return slices.Contains(a.Skills, skill) })
}

func (p plain) onItem(q Question) []past {
	return p.where(func(a past) bool { return a.HasItem && q.HasItem && a.Item == q.Item })
}

func (p plain) before(a past) plain { return plain{p.timed, p.answers[:a.step]} }

func quarterLog(x float64) float64 { return math.Log1p(x) / 4 }

func one(is bool) float64 { return map[bool]float64{true: 1}[is] }

func (p plain) gap(since past, q Question) float64 {
	if p.timed {
		return quarterLog(float64(q.Time-since.Time) / minute)
	}
	return quarterLog(float64(len(p.answers) - since.step))
}

func (p plain) context(q Question) Context {
	if earlier := p.onItem(q); len(earlier) > 0 {
		return map[bool]Context{true: Revisit, false: Retry}[earlier[len(earlier)-1].right]
	}
	if len(p.answers) > 0 && !p.answers[len(p.answers)-1].right {
		return AfterWrong
	}
	return AfterRight
}

// surprise is an outcome beside the chance that it was given.
type surprise struct{ outcome, expected float64 }

// ability moves by each surprise over the evidence so far, in which each answer fades by 1% a step.
func ability(list []surprise) (logits float64) {
	for i, s := range list {
		evidence := 1.5
		for j, earlier := range list[:i+1] {
			evidence += math.Pow(0.99, float64(i-j)) * earlier.expected * (1 - earlier.expected)
		}
		logits += (s.outcome - s.expected) / evidence
	}
	return logits
}

// surprises lists them for all answers, for each skill's, and for first answers to skills.
func (p plain) surprises() (overall []surprise, bySkill map[uint64][]surprise, openings []surprise) {
	bySkill = map[uint64][]surprise{}
	for _, a := range p.answers {
		base := a.Prior.Skill + a.Prior.Item + a.Prior.InContext[p.before(a).context(a.Question)] + ability(overall)
		onSkills := 0.0
		for _, skill := range a.Skills {
			onSkills += ability(bySkill[skill]) / float64(len(a.Skills))
		}
		for _, skill := range a.Skills {
			if bySkill[skill] == nil {
				openings = append(openings, surprise{one(a.right), sigmoid(base + ability(openings))})
			}
			bySkill[skill] = append(bySkill[skill], surprise{one(a.right), sigmoid(base + onSkills)})
		}
		overall = append(overall, surprise{one(a.right), sigmoid(base)})
	}
	return overall, bySkill, openings
}

// eight are the features that a skill and the whole history have alike.
func eight(list []surprise) (f [8]float64) {
	average := func(weight float64, of func(surprise) float64) (sum float64) {
		for i, s := range list {
			sum += weight * math.Pow(1-weight, float64(len(list)-1-i)) * of(s)
		}
		return sum
	}
	sign := func(s surprise) float64 { return 2*s.outcome - 1 }
	miss := func(s surprise) float64 { return s.outcome - s.expected }
	rights := 0.0
	for _, s := range list {
		rights += s.outcome
	}
	if len(list) == 0 {
		return f
	}
	return [8]float64{quarterLog(rights), quarterLog(float64(len(list)) - rights), sign(list[len(list)-1]),
		average(0.35, sign), average(0.08, sign), 2 * average(0.35, miss), 4 * average(0.08, miss), ability(list)}
}

func (p plain) skillFeatures(skill uint64, q Question, list []surprise) (f [All]float64) {
	earlier := p.onSkill(skill)
	if len(earlier) == 0 {
		f[NewSkill] = 1
		return f
	}
	last, streak := earlier[len(earlier)-1], 0.0
	f[RepeatGap], f[Repeats], f[SkillSteps] = p.gap(last, q), quarterLog(float64(len(earlier))), quarterLog(
		float64(len(p.answers)-1-last.step))
	for _, a := range earlier {
		streak = one(a.right) * (streak + 1)
		if a.right {
			f[SkillSolved], f[SkillIdle] = 1, p.gap(a, q)
		}
	}
	f[SkillStreak] = min(streak, 5) / 3
	shared := eight(list)
	copy(f[SkillRights:], shared[:])
	return f
}

func (p plain) describe(q Question, x Expectation) (f [All]float64) {
	overall, bySkill, openings := p.surprises()
	for _, skill := range q.Skills {
		for i, value := range p.skillFeatures(skill, q, bySkill[skill]) {
			f[i] += value / float64(len(q.Skills))
		}
	}
	if len(p.answers) > 0 {
		f[SequenceGap] = p.gap(p.answers[len(p.answers)-1], q)
	}
	shared := eight(overall)
	copy(f[OverallRights:], shared[:])
	f[OpeningAbility] = ability(openings)
	if earlier := p.onItem(q); len(earlier) > 0 {
		last := earlier[len(earlier)-1]
		f[ItemGap], f[ItemRepeats], f[ItemLast], f[ItemAgain] = p.gap(last, q), 2*quarterLog(float64(len(earlier))),
			2*one(last.right)-1, one(last.step == len(p.answers)-1)
	}
	f[PriorSkill], f[PriorItem], f[PriorContext], f[ItemSupport] = q.Prior.Skill, q.Prior.Item,
		q.Prior.InContext[p.context(q)], q.Prior.Support
	f[Expected] = x.Bias
	for i, column := range []int{PriorSkill, SkillAbility, SkillRights, SkillWrongs, SkillFast, SkillSlow,
		OverallAbility, OverallRights, OverallWrongs,
		OverallFast, OverallSlow, SkillIdle, SkillSolved, PriorItem, PriorContext} {
		f[Expected] += x.Weights[i] * f[column]
	}
	return f
}

func TestAllFeaturesMatchAPlainRestatement(t *testing.T) {
	var varied [All]bool
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		x := Expectation{Bias: rng.NormFloat64()}
		for range terms {
			x.Weights = append(x.Weights, 0.1*rng.NormFloat64())
		}
		h, p, now := NewHistory(seed%2 == 0), plain{timed: seed%2 == 0}, int64(0)
		for step := range 45 {
			now += int64(rng.IntN(3)) * int64(math.Exp(20*rng.Float64()))
			q := Question{Skills: [][]uint64{{1}, {2}, {3}, {1, 2}, {4, 1, 5}, {NoSkill}}[rng.IntN(6)],
				Item: rng.Uint64N(8), HasItem: rng.IntN(8) > 0, Time: now,
				Prior: Prior{rng.NormFloat64(), rng.NormFloat64(), [contexts]float64{rng.Float64(), -rng.Float64(),
					rng.Float64(), -rng.Float64()}, rng.Float64()}}
			row := describe(h, &q)
			x.Expect(row)
			for column, want := range p.describe(q, x) {
				// Rounding moves a feature by half a unit, and the expectation by its terms' halves too.
				if miss := math.Abs(float64(row[column]) - want/unit); !(miss <= 0.501 ||
					column == Expected && miss < 1.5) {
					t.Fatalf("seed %d, step %d: feature %d is %v, want %v", seed, step, column,
						float64(row[column])*unit, want)
				}
				varied[column] = varied[column] || row[column] != 0
			}
			right := rng.Float64() < 0.3+0.05*float64(seed)
			h.Record(&q, right)
			p.answers = append(p.answers, past{q, step, right})
		}
	}
	if unused := slices.Index(varied[:], false); unused >= 0 || All != 34 {
		t.Errorf("feature %d of %d was always zero", unused, All)
	}
}
