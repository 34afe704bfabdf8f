package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAreaUnderROCIsTheAUC(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, levels := range []float32{1, 4, 1e6} { // few levels make ties
		p, outcomes := make([]float32, 5000), make([]Outcome, 5000)
		for i := range p {
			chance := rng.Float32()
			p[i] = float32(int(chance*levels)) / levels
			if rng.Float32() < chance*chance {
				outcomes[i] = Right
			}
		}
		roc, area := ROCOf(p, outcomes), 0.0
		x, y, last := roc.FalsePositive, roc.TruePositive, len(roc.TruePositive)-1
		if !slices.IsSorted(x) || !slices.IsSorted(y) || x[0]+y[0] != 0 || x[last]+y[last] != 2 {
			t.Fatalf("%v levels: the curve does not climb from (0, 0) to (1, 1): %v", levels, roc)
		}
		for i := range last {
			area += float64((x[i+1] - x[i]) * (y[i+1] + y[i]) / 2)
		}
		if auc := float64(AUC(p, outcomes)); !(math.Abs(area-auc) < 0.002) {
			t.Errorf("%v levels: area %v, AUC %v", levels, area, auc)
		}
	}
	if roc := ROCOf([]float32{0.2, 0.4}, []Outcome{Right, Right}); roc.TruePositive != nil {
		t.Errorf("answers that are all right have the curve %v", roc)
	}
}
