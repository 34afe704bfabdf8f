// Package metrics measures probabilities against outcomes.
package metrics

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// Outcome is Wrong or Right.
type Outcome = uint8

// The outcomes.
const (
	Wrong Outcome = iota
	Right
)

// Figure is a measure that may have no value, such as the AUC of answers that are all right. It is
// then NaN, which JSON shows as null.
type Figure float64

// MarshalJSON implements json.Marshaler.
func (f Figure) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(f)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Figure) UnmarshalJSON(text []byte) error {
	*f = Figure(math.NaN())
	return json.Unmarshal(text, (*float64)(f))
}

func (f Figure) String() string {
	if math.IsNaN(float64(f)) {
		return "undefined"
	}
	return fmt.Sprintf("%.4f", float64(f))
}

// Metrics measures predictions against outcomes.
type Metrics struct {
	Answers  int    `json:"answers"`
	AUC      Figure `json:"auc"`
	Accuracy Figure `json:"accuracy"`
	LogLoss  Figure `json:"log_loss"`
	RMSE     Figure `json:"rmse"`
	// ECE is the expected calibration error over Calibration's bins.
	ECE Figure `json:"ece"`
}

// Measure scores probabilities of a right answer.
func Measure(p []float32, outcomes []Outcome) Metrics {
	const surest = 1e-7 // float32 cannot tell a probability closer to 1 from 1
	var hits, loss, squares, gaps float64
	for i, outcome := range outcomes {
		miss := math.Abs(float64(outcome) - float64(p[i]))
		if (p[i] >= 0.5) == (outcome == Right) {
			hits++
		}
		loss -= math.Log(max(1-miss, surest))
		squares += miss * miss
	}
	for _, bin := range Calibration(p, outcomes) {
		gaps += float64(bin.Answers) * math.Abs(bin.Predicted-bin.Observed)
	}
	n := float64(len(p))
	return Metrics{len(p), AUC(p, outcomes), Figure(hits / n), Figure(loss / n), Figure(math.Sqrt(squares / n)),
		Figure(gaps / n)}
}

// AUC is the chance that a right answer has a higher score than a wrong one, with a tie as a half.
func AUC(p []float32, outcomes []Outcome) Figure {
	wrong, right := sortedByOutcome(p, outcomes)
	below, notAbove, halves := 0, 0, 0
	for _, score := range right {
		for below < len(wrong) && wrong[below] < score {
			below++
		}
		for notAbove < len(wrong) && wrong[notAbove] <= score {
			notAbove++
		}
		halves += below + notAbove
	}
	return Figure(float64(halves) / (2 * float64(len(wrong)) * float64(len(right))))
}

// sortedByOutcome returns the scores of each outcome, ascending, or none if a score is not a number.
func sortedByOutcome(p []float32, outcomes []Outcome) (wrong, right []float32) {
	// The two outcomes fill one slice from its two ends.
	scores := make([]float32, len(outcomes))
	next := [2]int{Wrong: 0, Right: len(scores) - 1}
	for i, outcome := range outcomes {
		if p[i] != p[i] {
			return nil, nil
		}
		scores[next[outcome]] = p[i]
		next[outcome] += 1 - 2*int(outcome)
	}
	wrong, right = scores[:next[Wrong]], scores[next[Wrong]:]
	sortScores(wrong)
	sortScores(right)
	return wrong, right
}

// Bin is the answers whose probabilities fall in one tenth of the range.
type Bin struct {
	Answers   int     `json:"answers"`
	Predicted float64 `json:"predicted"` // their mean probability
	Observed  float64 `json:"observed"`  // their share of right answers
}

// Calibration returns the bins that hold answers, lowest first.
func Calibration(p []float32, outcomes []Outcome) []Bin {
	bins := make([]Bin, 10)
	for i, outcome := range outcomes {
		bin := &bins[max(0, min(int(p[i]*float32(len(bins))), len(bins)-1))]
		bin.Answers++
		bin.Predicted += float64(p[i])
		bin.Observed += float64(outcome)
	}
	bins = slices.DeleteFunc(bins, func(bin Bin) bool { return bin.Answers == 0 })
	for i := range bins {
		bins[i].Predicted /= float64(bins[i].Answers)
		bins[i].Observed /= float64(bins[i].Answers)
	}
	return bins
}
