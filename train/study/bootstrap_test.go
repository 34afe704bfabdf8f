package study

import (
	"math"
	"math/rand/v2"
	"testing"

	"cldkt-gpu/data"
	"cldkt-gpu/train"
)

// evenLog has learners with the same number of random answers, all tested.
func evenLog(rng *rand.Rand, learners, each int) (log *data.Log, everyone []int32) {
	log = &data.Log{Learners: make([]string, learners), Start: []int32{0}}
	for learner := range learners {
		for range each {
			log.Outcome = append(log.Outcome, data.Outcome(rng.IntN(2)))
		}
		log.Start, everyone = append(log.Start, int32(log.Len())), append(everyone, int32(learner))
	}
	return log, everyone
}

// guesser's scores lean toward each learner's outcomes by that learner's skill(), with many ties.
func guesser(rng *rand.Rand, log *data.Log, learners []int32, skill func() float64) *Entry {
	result := &Result{}
	for _, learner := range learners {
		lean := skill()
		for _, outcome := range train.Outcomes(log, []int32{learner}) {
			result.TestScores = append(result.TestScores, float32(math.Round(20/(1+math.Exp(-lean*float64(outcome)-rng.NormFloat64())))/20))
		}
	}
	result.Test = &train.Evaluation{Metrics: train.Measure(result.TestScores, train.Outcomes(log, learners))}
	return &Entry{Runs: []*Run{{log: log, Fold: Fold{Split: data.Split{Test: learners}}, Result: result}}}
}

func TestWeightedAUCEqualsRepeatingTheLearners(t *testing.T) {
	const each = 6
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		log, learners := evenLog(rng, 20, each)
		scores := guesser(rng, log, learners, rng.Float64).Runs[0].Result.TestScores
		var weights, repeated []int32
		var repeatedScores []float32
		for _, learner := range learners {
			weights = append(weights, rng.Int32N(4))
			for range weights[learner] {
				repeated, repeatedScores = append(repeated, learner), append(repeatedScores, scores[learner*each:][:each]...)
			}
		}
		got := rank(log, learners, scores).auc(weights, make([]int64, log.Len()+1))
		if want := train.AUC(repeatedScores, train.Outcomes(log, repeated)); got != float64(want) {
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
		log, learners := evenLog(rng, 60, 30)
		skill := func() float64 { return 1 + 2*rng.NormFloat64() }
		a, b := guesser(rng, log, learners, skill), guesser(rng, log, learners, skill)
		if d := NewBootstrap(a, b).Difference(a, b); d.Low < 0 && d.High > 0 {
			covered++
		}
	}
	if covered < 88 || covered == repeats {
		t.Errorf("%d of %d intervals hold the true difference", covered, repeats)
	}
}

func TestIntervalsArePaired(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	log, learners := evenLog(rng, 60, 30)
	good, poor := guesser(rng, log, learners, func() float64 { return 2 }), guesser(rng, log, learners, rng.Float64)
	twin := &Entry{Runs: good.Runs}
	standings := Comparison{poor, good, twin}.Standings()
	if standings[0].AgainstBest != nil || *standings[1].AgainstBest != (Difference{}) {
		t.Errorf("a model differs from itself by %v", standings[1].AgainstBest)
	}
	if d := standings[2].AgainstBest; !(d.Low < d.AUC && d.AUC < d.High && d.High < 0) {
		t.Errorf("the poor model is at %v", d)
	}
}

// BenchmarkBootstrap is two models on a log the size of ASSIST2015.
func BenchmarkBootstrap(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 3))
	log, learners := evenLog(rng, 20_000, 34)
	one, other := guesser(rng, log, learners, rng.Float64), guesser(rng, log, learners, rng.Float64)
	for b.Loop() {
		NewBootstrap(one, other)
	}
}
