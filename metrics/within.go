package metrics

import "math"

// Within measures probabilities inside groups of answers, such as each learner's, so that knowing which
// groups do well earns nothing. Groups holds each answer's, and those of one group lie together.
//
// The AUC is the groups' mean, weighted by answers. The other measures are taken after each group's logits
// are shifted to fit its own outcomes.
func Within(p []float32, outcomes []Outcome, groups []int32) Metrics {
	shifted := make([]float32, 0, len(p))
	var sum, weight Figure
	for from, to := 0, 0; from < len(p); from = to {
		for to < len(p) && groups[to] == groups[from] {
			to++
		}
		if auc := AUC(p[from:to], outcomes[from:to]); auc >= 0 {
			sum += auc * Figure(to-from)
			weight += Figure(to - from)
		}
		shifted = appendShifted(shifted, p[from:to], outcomes[from:to])
	}
	m := Measure(shifted, outcomes)
	m.AUC = sum / weight
	return m
}

// appendShifted multiplies all the odds by the one factor that makes the expected count of right answers
// the true one. Half a right and half a wrong answer are added, so that a perfect group has such a factor too.
func appendShifted(shifted, p []float32, outcomes []Outcome) []float32 {
	times := func(p float32, factor float64) float64 {
		return factor * float64(p) / (1 - float64(p) + factor*float64(p))
	}
	rights := 0.5
	for _, outcome := range outcomes {
		rights += float64(outcome)
	}
	wanted, low, high := rights/float64(len(p)+1)*float64(len(p)), 1e-6, 1e6
	for range 20 {
		middle, expected := math.Sqrt(low*high), 0.0
		for _, x := range p {
			expected += times(x, middle)
		}
		if expected < wanted {
			low = middle
		} else {
			high = middle
		}
	}
	for _, x := range p {
		shifted = append(shifted, float32(times(x, low)))
	}
	return shifted
}
