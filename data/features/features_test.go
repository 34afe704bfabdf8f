package features

import (
	"math"
	"math/rand/v2"
	"testing"
)

const minute = 60_000

func TestThePapersFeaturesInMinutesAndInSteps(t *testing.T) {
	for timed, want := range map[bool][Forgetting]float64{true: {30, 20, 2}, false: {2, 1, 2}} {
		h := NewHistory(timed)
		for _, q := range []Question{{Skills: []uint64{1}}, {Skills: []uint64{1}, Time: 5 * minute}, {Skills: []uint64{2}, Time: 15 * minute}} {
			h.Record(&q, true)
		}
		var got [Forgetting]int16
		h.Describe(&Question{Skills: []uint64{1}, Time: 35 * minute}, got[:])
		for i := range got {
			if got[i] != fixed(logScale*math.Log1p(want[i])) {
				t.Errorf("timed %t: feature %d stands for %v, want %v", timed, i, math.Expm1(float64(got[i])*unit/logScale), want[i])
			}
		}
	}
}

func TestAnItemsEffectIsShrunkUntilItHasAnswers(t *testing.T) {
	d, last := NewDifficulties(0, 1, 1), Prior{}
	for range 50 {
		d.Item(0, AfterRight).Observe(0, 0, true)
		prior := d.Prior([]int32{0}, 0)
		if !(prior.Item > last.Item && prior.Item < 2 && prior.Support > last.Support) {
			t.Fatalf("%+v followed %+v", prior, last)
		}
		last = prior
	}
	if unknown := d.Prior([]int32{0}, -1); unknown != (Prior{}) {
		t.Errorf("an unknown item has %+v", unknown)
	}
}

// practice has learners answer three skills by a rule, and visits each answer before it is recorded.
func practice(seed uint64, chance func(row []int16) float64, visit func(h *History, q *Question, row []int16, right bool)) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range 100 {
		h, now := NewHistory(true), int64(0)
		for range 40 {
			now += int64(minute * math.Exp(8*rng.Float64()))
			q, row := &Question{Skills: []uint64{rng.Uint64N(3)}, Time: now, Prior: Prior{Item: rng.NormFloat64()}}, make([]int16, All)
			h.Describe(q, row)
			right := rng.Float64() < chance(row)
			visit(h, q, row, right)
			h.Record(q, right)
		}
	}
}

func fitTo(chance func(row []int16) float64) Expectation {
	var rows [][]int16
	var outcomes []bool
	practice(1, chance, func(_ *History, _ *Question, row []int16, right bool) {
		rows, outcomes = append(rows, row), append(outcomes, right)
	})
	return FitExpectation(rows, outcomes)
}

func TestMasteryRecoversForgettingAndItemEffects(t *testing.T) {
	m := fitTo(func(row []int16) float64 {
		return sigmoid(2 + unit*(float64(row[PriorItem])-1.5*float64(row[SkillIdle])))
	})
	for i, term := range terms {
		if want, set := map[int]float64{PriorItem: 1, SkillIdle: -1.5}[term.column]; set && !(math.Abs(m.Weights[i]-want) < 0.2) {
			t.Errorf("column %d has weight %v, want %v", term.column, m.Weights[i], want)
		}
	}
}

func TestMasteryBehavesEvenWhereTheDataDoesNot(t *testing.T) {
	// Here a right answer makes the next one less likely, and time away helps.
	contrary := func(row []int16) float64 {
		return sigmoid(unit * (float64(row[SkillIdle]) - 2*float64(row[SkillLast])))
	}
	m := fitTo(contrary)
	masteryAt := func(h *History, q Question, later int64) float64 {
		row := make([]int16, All)
		q.Time += later
		h.Describe(&q, row)
		return m.Of(row)
	}
	var last struct {
		q       *Question
		h       *History
		mastery float64
		right   bool
	}
	practice(2, contrary, func(h *History, q *Question, _ []int16, right bool) {
		if h == last.h {
			if after := masteryAt(h, *last.q, 0); !(last.right && after > last.mastery || !last.right && after < last.mastery) {
				t.Fatalf("right=%t took mastery from %v to %v", last.right, last.mastery, after)
			}
		}
		last.h, last.q, last.mastery, last.right = h, q, masteryAt(h, *q, 0), right
		if later := masteryAt(h, *q, 1e10); !(later <= last.mastery) {
			t.Fatalf("time away took mastery from %v to %v", last.mastery, later)
		}
	})
}
