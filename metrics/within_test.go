package metrics

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestKnowingOnlyWhoIsStrongEarnsNothingWithinALearner(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	test := class(rng, 50, 200)
	var flat, ability, truth []float32
	for i, learner := range test.Learners {
		strength := 0.3 + 0.4*float32(learner)/50
		chance := strength + 0.2*float32(1-2*(i%2))
		test.Outcomes[i] = Wrong
		if rng.Float32() < chance {
			test.Outcomes[i] = Right
		}
		flat, ability, truth = append(flat, 0.5), append(ability, strength), append(truth, chance)
	}
	none := Within(flat, test.Outcomes, test.Learners)
	some := Within(ability, test.Outcomes, test.Learners)
	all := Within(truth, test.Outcomes, test.Learners)
	if !(AUC(ability, test.Outcomes) > 0.6) || some.AUC != 0.5 ||
		!(math.Abs(float64(some.LogLoss-none.LogLoss)) < 1e-5) {
		t.Errorf("ability alone has %+v, and no knowledge %+v", some, none)
	}
	if !(all.AUC > 0.68 && all.LogLoss < none.LogLoss-0.05 && all.ECE < 0.02) {
		t.Errorf("the truth has %+v", all)
	}
}
