package metrics

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"cldkt-gpu/internal/parallel"
)

// Resamples is how many times the bootstrap draws the test learners anew.
const Resamples = 1000

// Test is one model's scores on one fold, with each answer's outcome and learner.
type Test struct {
	P        []float32
	Outcomes []Outcome
	Learners []int32
}

// Resampled is a model's mean AUC over its folds, and that mean under each resample of the learners.
type Resampled struct {
	AUC       Figure
	resamples [Resamples]float64
	learners  int
}

// Bootstrap scores models, each a list of the same folds, under the same resamples. A learner's answers
// are far from independent, so learners are drawn whole.
func Bootstrap(models ...[]Test) []Resampled {
	var tested []int32
	for _, fold := range models[0] {
		tested = append(tested, slices.Compact(slices.Clone(fold.Learners))...)
	}
	slices.Sort(tested)
	tested = slices.Compact(tested) // the paper's split tests every fold on the same learners

	resampled, rankings := make([]Resampled, len(models)), make([][]ranking, len(models))
	parallel.Do(len(models), func(i int) {
		resampled[i].learners = len(tested)
		for _, fold := range models[i] {
			rankings[i] = append(rankings[i], rank(fold))
			resampled[i].AUC += AUC(fold.P, fold.Outcomes) / Figure(len(models[i]))
		}
	})
	workers := runtime.GOMAXPROCS(0)
	parallel.Do(workers, func(worker int) {
		weights, scratch := make([]int32, slices.Max(tested)+1), make([]int64, mostWrong(rankings[0])+1)
		for resample := worker; resample < Resamples; resample += workers {
			clear(weights)
			rng := rand.New(rand.NewPCG(1, uint64(resample)))
			for range tested {
				weights[tested[rng.IntN(len(tested))]]++
			}
			for i, folds := range rankings {
				for _, fold := range folds {
					resampled[i].resamples[resample] += fold.auc(weights, scratch) / float64(len(folds))
				}
			}
		}
	})
	return resampled
}

// ranking is one fold's answers sorted by score, once. Any weighting of its learners then gives an AUC
// in one pass with no branch.
type ranking struct {
	wrong []int32 // the learner of each wrong answer, lowest score first
	right []rightAnswer
}

// rightAnswer counts the wrong answers that score less than it, and no more than it.
type rightAnswer struct{ learner, below, notAbove int32 }

func rank(t Test) (r ranking) {
	// A probability's bits sort as it does, so one integer holds an answer's score and its learner.
	var byOutcome [2][]uint64
	for i, outcome := range t.Outcomes {
		byOutcome[outcome] = append(byOutcome[outcome], uint64(math.Float32bits(t.P[i]))<<32|uint64(t.Learners[i]))
	}
	wrong, right := byOutcome[Wrong], byOutcome[Right]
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
