package metrics

import (
	"math"
	"slices"
)

// rocSteps is how many thresholds each outcome's scores give to a ROC curve.
const rocSteps = 25

// ROC is points of the receiver operating characteristic, from (0, 0) to (1, 1). A right answer is a
// positive. It is empty where the AUC is undefined.
type ROC struct {
	FalsePositive []float32 `json:"false_positive_rate"`
	TruePositive  []float32 `json:"true_positive_rate"`
}

// ROCOf takes its thresholds evenly from the right and the wrong answers, so that the curve is smooth
// however rare one of them is.
func ROCOf(p []float32, outcomes []Outcome) (roc ROC) {
	wrong, right := sortedByOutcome(p, outcomes)
	if len(wrong) == 0 || len(right) == 0 {
		return roc
	}
	thresholds := []float32{float32(math.Inf(1))}
	for step := range rocSteps {
		thresholds = append(thresholds, wrong[step*len(wrong)/rocSteps], right[step*len(right)/rocSteps])
	}
	slices.Sort(thresholds)
	for _, threshold := range slices.Backward(slices.Compact(thresholds)) {
		reaching := func(scores []float32) float32 {
			below, _ := slices.BinarySearch(scores, threshold)
			return float32(len(scores)-below) / float32(len(scores))
		}
		roc.FalsePositive = append(roc.FalsePositive, reaching(wrong))
		roc.TruePositive = append(roc.TruePositive, reaching(right))
	}
	return roc
}
