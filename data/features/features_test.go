package features

import (
	"math"
	"math/rand/v2"
	"testing"
)

const minute = 60_000

func describe(h *History, q *Question) []int16 {
	var x Excerpt
	x.Take(h, q)
	row := make([]int16, All)
	x.Describe(&x.Question, (*[Expected]int16)(row))
	return row
}

func TestTheTabledSigmoidIsTheSigmoid(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	logits := []float64{0, sigmoidReach, -sigmoidReach, 800, -800, math.Inf(1)}
	for range 100_000 {
		logits = append(logits, 4*rng.NormFloat64())
	}
	for _, logit := range logits {
		if got, want := sigmoid(logit), 1/(1+math.Exp(-logit)); !(math.Abs(got-want) < 1e-14) {
			t.Fatalf("sigmoid(%v) is %v, want %v", logit, got, want)
		}
	}
}

func TestThePapersFeaturesInMinutesAndInSteps(t *testing.T) {
	for timed, want := range map[bool][Forgetting]float64{true: {30, 20, 2}, false: {2, 1, 2}} {
		h := NewHistory(timed)
		for _, q := range []Question{{Skills: []uint64{1}}, {Skills: []uint64{1}, Time: 5 * minute},
			{Skills: []uint64{2}, Time: 15 * minute}} {
			h.Record(&q, true)
		}
		got := describe(h, &Question{Skills: []uint64{1}, Time: 35 * minute})[:Forgetting]
		for i := range got {
			if got[i] != fixed(logScale*math.Log1p(want[i])) {
				t.Errorf("timed %t: feature %d stands for %v, want %v", timed, i,
					math.Expm1(float64(got[i])*unit/logScale), want[i])
			}
		}
	}
}

func TestAnItemsEffectIsShrunkUntilItHasAnswers(t *testing.T) {
	d, last := NewDifficulties(0, 1, 1), Prior{}
	for range 50 {
		d.Item(0, AfterRight).Observe(0, 0, true)
		var prior Prior
		d.Look([]int32{0}, 0, &prior)
		if !(prior.Item > last.Item && prior.Item < 2 && prior.Support > last.Support) {
			t.Fatalf("%+v followed %+v", prior, last)
		}
		last = prior
	}
	d.Look([]int32{0}, -1, &last)
	if last != (Prior{}) {
		t.Errorf("an unknown item has %+v", last)
	}
}

// practice has learners answer three skills by a rule, and visits each answer before it is recorded.
func practice(seed uint64, chance func(row []int16) float64, visit func(h *History, q *Question, row []int16,
	right bool)) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range 100 {
		h, now := NewHistory(true), int64(0)
		for range 40 {
			now += int64(minute * math.Exp(8*rng.Float64()))
			q := &Question{Skills: []uint64{rng.Uint64N(3)}, Time: now, Prior: Prior{Item: rng.NormFloat64()}}
			row := describe(h, q)
			right := rng.Float64() < chance(row)
			visit(h, q, row, right)
			h.Record(q, right)
		}
	}
}

func fitTo(chance func(row []int16) float64) Expectation {
	sample := NewSample(4000)
	practice(1, chance, func(_ *History, _ *Question, row []int16, right bool) {
		sample.Add(row, right)
	})
	return sample.Fit()
}

func TestTheExpectationRecoversForgettingAndItemEffects(t *testing.T) {
	m := fitTo(func(row []int16) float64 {
		return sigmoid(2 + unit*(float64(row[PriorItem])-1.5*float64(row[SkillIdle])))
	})
	for i, term := range terms {
		if want, set := map[int]float64{PriorItem: 1, SkillIdle: -1.5}[term.column]; set &&
			!(math.Abs(m.Weights[i]-want) < 0.2) {
			t.Errorf("column %d has weight %v, want %v", term.column, m.Weights[i], want)
		}
	}
}

func TestALearnersOwnRecordBoundsMastery(t *testing.T) {
	after := func(outcomes string) *History {
		h := NewHistory(false)
		for _, outcome := range outcomes {
			h.Record(&Question{Skills: []uint64{1}}, outcome == '1')
		}
		return h
	}
	// With answers of one kind, the quantiles of the Beta distribution have a closed form.
	for outcomes, want := range map[string][2]float64{"0000000": {0, 1 - math.Pow(0.01, 1.0/8)}, "0": {0, 0.9},
		"": {0, 1}, "11": {math.Pow(0.01, 1/2.9), 1}} {
		h := after(outcomes)
		if low, high := h.Bound(1, 0, 0), h.Bound(1, 0,
			1); !(math.Abs(float64(low)-want[0])+math.Abs(float64(high)-want[1]) < 1e-5) || h.Bound(1, 0, 0.3) != 0.3 {
			t.Errorf("after %s mastery lies from %v to %v, want %v", outcomes, low, high, want)
		}
	}
	recovered := after("000000011111111")
	recovered.Timed = true
	if now, later := recovered.Bound(1, 0, 0.1), recovered.Bound(1, 21*24*60*minute,
		0.1); recovered.Bound(1, 0, 0.95) != 0.95 || !(now > 0.49) || later != now/2 {
		t.Errorf("after a recovery the floor is %v, and %v three weeks on", now, later)
	}
	for _, outcomes := range []string{"0", "1", "0000000", "111", "00011", "101010111"} {
		h := after(outcomes)
		want := h.Skills[1]
		stored := want
		stored.Passes, stored.Fails = 0, 0
		h.Skills[1] = stored
		h.Recount()
		if !(math.Abs(float64(h.Skills[1].Passes-want.Passes))+math.Abs(float64(h.Skills[1].Fails-want.Fails)) < 0.2) {
			t.Errorf("%s is recounted as %+v, and was %+v", outcomes, h.Skills[1], want)
		}
	}
}

func TestALargeSampleIsFittedToItsOptimum(t *testing.T) {
	const rounds = 20
	sample := NewSample(rounds * 4000)
	for seed := range uint64(rounds) {
		chance := func(row []int16) float64 { return sigmoid(1 + unit*float64(row[PriorItem]-row[SkillIdle])) }
		practice(seed, chance, func(_ *History, _ *Question, row []int16, right bool) { sample.Add(row, right) })
	}
	m := sample.Fit()
	var weights coefficients
	copy(weights[:], append(m.Weights, m.Bias))
	curvature, target := sample.normalEquations(weights, 1)
	// At the optimum, a further step would hardly move a weight that no sign holds.
	for i := range weights {
		slope := target[i] - weights[i]
		for j, other := range weights {
			slope -= curvature[max(i, j)][min(i, j)] * other
		}
		move, free := slope/(curvature[i][i]+1), i == len(terms) || terms[i].sign == 0
		if free && !(math.Abs(move) < 0.002) {
			t.Errorf("weight %d would move by %g", i, move)
		}
	}
}
