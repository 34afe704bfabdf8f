package metrics

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// class has learners with the same number of random answers, and no scores yet.
func class(rng *rand.Rand, learners, each int) (t Test) {
	for answer := range learners * each {
		t.Outcomes, t.Learners = append(t.Outcomes, Outcome(rng.IntN(2))), append(t.Learners, int32(answer/each))
	}
	return t
}

// guesser's scores lean toward each learner's outcomes by that learner's skill(), with many ties.
func guesser(rng *rand.Rand, t Test, skill func() float64) []Test {
	var lean float64
	for i, outcome := range t.Outcomes {
		if i == 0 || t.Learners[i] != t.Learners[i-1] {
			lean = skill()
		}
		t.P = append(t.P, float32(math.Round(20/(1+math.Exp(-lean*float64(outcome)-rng.NormFloat64())))/20))
	}
	return []Test{t}
}

func TestWeightedAUCEqualsRepeatingTheLearners(t *testing.T) {
	const each = 6
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		test := guesser(rng, class(rng, 20, each), rng.Float64)[0]
		var weights []int32
		var repeated Test
		for learner := range 20 {
			weights = append(weights, rng.Int32N(4))
			for range weights[learner] {
				repeated.P = append(repeated.P, test.P[learner*each:][:each]...)
				repeated.Outcomes = append(repeated.Outcomes, test.Outcomes[learner*each:][:each]...)
			}
		}
		got := rank(test).auc(weights, make([]int64, len(test.P)+1))
		if want := AUC(repeated.P, repeated.Outcomes); got != float64(want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

// The two guessers are equally good, but each is better on some learners. Resampling answers in place
// of learners would miss that, and its intervals would seldom hold zero.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const repeats = 100
	covered := 0
	for seed := range uint64(repeats) {
		rng := rand.New(rand.NewPCG(seed, 1))
		learners := class(rng, 60, 30)
		skill := func() float64 { return 1 + 2*rng.NormFloat64() }
		a, b := guesser(rng, learners, skill), guesser(rng, learners, skill)
		both := Bootstrap(a, b)
		if d := Repeats(both[:1]).Less(both[1:], 1); d.Low < 0 && d.High > 0 {
			covered++
		}
	}
	if covered < 88 || covered == repeats {
		t.Errorf("%d of %d intervals hold the true difference", covered, repeats)
	}
}

// Five models are equally good, and each seed adds its own luck. The best is picked as compare picks it.
func TestEqualModelsAreSeldomToldApart(t *testing.T) {
	const repeats, models, seeds = 60, 5, 3
	alarms := map[string]int{}
	for seed := range uint64(repeats) {
		rng := rand.New(rand.NewPCG(seed, 4))
		learners := class(rng, 30, 20)
		var runs [][]Test
		for range models * seeds {
			luck := 0.3 * rng.NormFloat64()
			runs = append(runs, guesser(rng, learners, func() float64 { return 1 + luck }))
		}
		var all, firsts []Repeats
		for model := range slices.Chunk(Bootstrap(runs...), seeds) {
			all, firsts = append(all, model), append(firsts, model[:1])
		}
		alarm := func(name string, rivals []Repeats, intervals int) {
			best := slices.MaxFunc(rivals, func(a, b Repeats) int { return cmp.Compare(a.Less(b, 1).AUC, 0) })
			if slices.ContainsFunc(rivals, func(r Repeats) bool { return r.Less(best, intervals).Clear() }) {
				alarms[name]++
			}
		}
		alarm("corrected", all, models*(models-1)/2)
		alarm("uncorrected", all, 1)
		alarm("one seed", firsts, models*(models-1)/2)
	}
	t.Log(alarms)
	if alarms["corrected"] > repeats/20 || alarms["uncorrected"] <= repeats/20 || alarms["one seed"] <= repeats/20 {
		t.Errorf("false alarms in %d studies: %v", repeats, alarms)
	}
}

func TestIntervalsArePaired(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	learners := class(rng, 60, 30)
	good, poor := guesser(rng, learners, func() float64 { return 2 }), guesser(rng, learners, rng.Float64)
	all := Bootstrap(good, good, poor)
	if d := Repeats(all[1:2]).Less(all[:1], 1); d != (Difference{}) {
		t.Errorf("a model differs from itself by %v", d)
	}
	if d := Repeats(all[2:]).Less(all[:1], 1); !(d.Low < d.AUC && d.AUC < d.High && d.High < 0) {
		t.Errorf("the poor model is at %v", d)
	}
}

// BenchmarkBootstrap is two models on a log the size of ASSIST2015.
func BenchmarkBootstrap(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 3))
	learners := class(rng, 20_000, 34)
	one, other := guesser(rng, learners, rng.Float64), guesser(rng, learners, rng.Float64)
	for b.Loop() {
		Bootstrap(one, other)
	}
}
