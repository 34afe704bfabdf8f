package sim

import (
	"math"
	"testing"
)

// A truth must be the best forecast of what the simulator itself does next: right on average at every level.
func TestEachTruthIsCalibrated(t *testing.T) {
	for _, kind := range []Kind{Lasting, Forgetting, Correlated} {
		class := Class{Kind: kind, Learners: 3000, Answers: 12, Skills: 3, Items: 30}
		before, steps := class, map[int]int{}
		before.Answers--
		var misses, counts [2]float64
		for a := range class.All() {
			steps[a.Learner]++
			if steps[a.Learner] == class.Answers {
				truth := before.Truth(a.Learner)(a.Skills[0], a.Time)
				level := int(2 * truth)
				misses[level], counts[level] = misses[level]-truth, counts[level]+1
				if a.Right {
					misses[level]++
				}
			}
		}
		for level, miss := range misses {
			// Three standard errors, and a little for items that are not typical.
			if !(math.Abs(miss/counts[level]) < 1.5/math.Sqrt(counts[level])+0.015) {
				t.Errorf("kind %d, level %d: off by %v over %v answers", kind, level, miss/counts[level], counts[level])
			}
		}
	}
}
