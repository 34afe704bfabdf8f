package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScoresSortAsTheStandardLibrarySortsThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{0, 1, 150, 200, 5000} {
		scores := []float32{0, 1, -1, 0.5, 0.5, float32(math.Inf(1)), float32(math.Inf(-1))}
		for range count {
			scores = append(scores, float32(rng.NormFloat64()*math.Exp(10*rng.NormFloat64())))
		}
		want := slices.Sorted(slices.Values(scores))
		sortScores(scores)
		if !slices.Equal(scores, want) {
			t.Errorf("%d scores are out of order", count)
		}
	}
}
