package metrics

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAUCCountsEveryPairAndHalvesTies(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p, outcomes := []float32{0.5, 0.5}, []Outcome{0, 1}
		for range rng.IntN(60) {
			p, outcomes = append(p, float32(rng.IntN(8))/8), append(outcomes, Outcome(rng.IntN(2)))
		}
		var won, pairs Figure
		for i := range p {
			for j := range p {
				if outcomes[i] <= outcomes[j] {
					continue
				}
				pairs++
				if p[i] > p[j] {
					won++
				} else if p[i] == p[j] {
					won += 0.5
				}
			}
		}
		if got := AUC(p, outcomes); got != won/pairs {
			t.Fatalf("seed %d: AUC %v, want %v", seed, got, won/pairs)
		}
	}
}

func TestMeasureOnAWorkedExample(t *testing.T) {
	got := Measure([]float32{0.75, 0.75, 0.25, 0.5}, []Outcome{1, 0, 0, 1})
	for name, pair := range map[string][2]Figure{
		"AUC":      {got.AUC, 2.5 / 4},
		"accuracy": {got.Accuracy, 0.75},
		"log loss": {got.LogLoss, Figure(-math.Log(0.75*0.25*0.75*0.5) / 4)},
		"RMSE":     {got.RMSE, Figure(math.Sqrt((1.0/16 + 9.0/16 + 1.0/16 + 0.25) / 4))},
		"ECE":      {got.ECE, (2*0.25 + 0.25 + 0.5) / 4},
	} {
		if !(math.Abs(float64(pair[0]-pair[1])) < 1e-12) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestAnUndefinedAUCIsNullAndNeverANumber(t *testing.T) {
	for _, auc := range []Figure{AUC([]float32{0.1, 0.9}, []Outcome{1, 1}),
		AUC([]float32{float32(math.NaN()), 0.9}, []Outcome{0, 1})} {
		var back Figure
		text, err := json.Marshal(auc)
		if err != nil || string(text) != "null" || json.Unmarshal(text, &back) != nil || back.String() != "undefined" {
			t.Errorf("%v became %s and then %v (%v)", auc, text, back, err)
		}
	}
}

func TestUnseenItemsAreMeasuredApart(t *testing.T) {
	answers := []Scored{{P: 0.9, Outcome: Right}, {P: 0.1, Outcome: Wrong}, {P: 0.8, Outcome: Right},
		{P: 0.3, Outcome: Right, Unseen: true}, {P: 0.6, Outcome: Wrong, Unseen: true}}
	with, _ := Evaluate(slices.Values(answers), 0)
	without, _ := Evaluate(slices.Values(answers[:3]), 0)
	mean := MeanOf([]Evaluation{with, without})
	if with.UnseenAUC != 0 || with.UnseenShare != 0.4 || without.UnseenAUC >= 0 || mean.UnseenAUC != 0 ||
		mean.UnseenShare != 0.2 {
		t.Errorf("with %+v, without %+v, mean %+v", with, without, mean)
	}
}
