package study

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/train"
)

// Resamples is how many times the bootstrap draws the test learners anew.
const Resamples = 1000

// Difference is one model's mean test AUC less another's, with a 95% interval.
type Difference struct {
	AUC  train.Figure `json:"auc"`
	Low  train.Figure `json:"low"`
	High train.Figure `json:"high"`
}

func (d Difference) String() string {
	if math.IsNaN(float64(d.Low)) {
		return "undefined"
	}
	return fmt.Sprintf("%+.4f [%+.4f, %+.4f]", d.AUC, d.Low, d.High)
}

// Bootstrap holds each entry's mean AUC under the same resamples of the test learners. A learner's
// answers are far from independent, so learners are drawn whole.
type Bootstrap map[*Entry][]float64

// NewBootstrap resamples finished entries of one Data.
func NewBootstrap(entries ...*Entry) Bootstrap {
	log := entries[0].Runs[0].log
	var tested []int32
	for _, run := range entries[0].Runs {
		tested = append(tested, run.Fold.Test...)
	}
	slices.Sort(tested)
	tested = slices.Compact(tested) // the paper's split tests every fold on the same learners

	b, rankings := Bootstrap{}, make([][]ranking, len(entries))
	for _, entry := range entries {
		b[entry] = make([]float64, Resamples)
	}
	parallel.Do(len(entries), func(i int) {
		for _, run := range entries[i].Runs {
			rankings[i] = append(rankings[i], rank(log, run.Fold.Test, run.Result.TestScores))
		}
	})
	workers := runtime.GOMAXPROCS(0)
	parallel.Do(workers, func(worker int) {
		weights, scratch := make([]int32, len(log.Learners)), make([]int64, mostWrong(rankings[0])+1)
		for resample := worker; resample < Resamples; resample += workers {
			clear(weights)
			rng := rand.New(rand.NewPCG(1, uint64(resample)))
			for range tested {
				weights[tested[rng.IntN(len(tested))]]++
			}
			for i, folds := range rankings {
				for _, fold := range folds {
					b[entries[i]][resample] += fold.auc(weights, scratch) / float64(len(folds))
				}
			}
		}
	})
	return b
}

// Difference returns how far entry is above base. Resamples that have no AUC are left out.
func (b Bootstrap) Difference(entry, base *Entry) Difference {
	var gaps []train.Figure
	for i := range Resamples {
		if gap := b[entry][i] - b[base][i]; !math.IsNaN(gap) {
			gaps = append(gaps, train.Figure(gap))
		}
	}
	nan := train.Figure(math.NaN())
	d := Difference{entry.Summary().Test.AUC - base.Summary().Test.AUC, nan, nan}
	if slices.Sort(gaps); len(gaps) > 0 {
		tail := len(gaps) / 40
		d.Low, d.High = gaps[tail], gaps[len(gaps)-1-tail]
	}
	return d
}

// ranking is one fold's answers sorted by score, once. Any weighting of its learners then gives an AUC
// in one pass with no branch.
type ranking struct {
	wrong []int32 // the learner of each wrong answer, lowest score first
	right []rightAnswer
}

// rightAnswer counts the wrong answers that score less than it, and no more than it.
type rightAnswer struct{ learner, below, notAbove int32 }

func rank(log *data.Log, learners []int32, scores []float32) (r ranking) {
	// A probability's bits sort as it does, so one integer holds an answer's score and its learner.
	var byOutcome [2][]uint64
	for _, learner := range learners {
		for _, outcome := range log.Outcome[log.Start[learner]:log.Start[learner+1]] {
			byOutcome[outcome] = append(byOutcome[outcome], uint64(math.Float32bits(scores[0]))<<32|uint64(learner))
			scores = scores[1:]
		}
	}
	wrong, right := byOutcome[data.Wrong], byOutcome[data.Right]
	slices.Sort(wrong)
	slices.Sort(right)
	for _, answer := range wrong {
		r.wrong = append(r.wrong, int32(answer))
	}
	for _, answer := range right {
		below, _ := slices.BinarySearch(wrong, answer>>32<<32)
		notAbove, _ := slices.BinarySearch(wrong, (answer>>32+1)<<32)
		r.right = append(r.right, rightAnswer{int32(answer), int32(below), int32(notAbove)})
	}
	return r
}

func mostWrong(folds []ranking) (most int) {
	for _, fold := range folds {
		most = max(most, len(fold.wrong))
	}
	return most
}

// auc counts each learner's answers as many times as their weight says.
func (r ranking) auc(weights []int32, scratch []int64) float64 {
	wrongUpTo := scratch[:len(r.wrong)+1]
	var wrong, right, halves int64
	for i, learner := range r.wrong {
		wrongUpTo[i] = wrong
		wrong += int64(weights[learner])
	}
	wrongUpTo[len(r.wrong)] = wrong
	for _, answer := range r.right {
		weight := int64(weights[answer.learner])
		right += weight
		halves += weight * (wrongUpTo[answer.below] + wrongUpTo[answer.notAbove])
	}
	return float64(halves) / (2 * float64(wrong) * float64(right))
}
