package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

// course describes a simulated log.
type course struct {
	learners, longest int
	// coinFlips makes every outcome random. Otherwise ability, difficulty and practice decide it.
	coinFlips bool
	// twoSkills writes half the answers as two rows, as ASSIST2009 does.
	twoSkills bool
	protocol  data.Protocol
}

func (c course) log(t testing.TB) *data.Log {
	const skills, items = 6, 40
	rng := rand.New(rand.NewPCG(7, 7))
	var text strings.Builder
	text.WriteString("user_id,item_id,skill_id,timestamp,correct,fold\n")
	for learner := range c.learners {
		ability, practice, time := rng.NormFloat64(), [skills]float64{}, 1_600_000_000
		for range 5 + rng.IntN(c.longest-4) {
			item := rng.IntN(items)
			time += 1 + int(math.Exp(10*rng.Float64()))
			chance := 1 / (1 + math.Exp(float64(item%5)-2-ability-0.3*math.Sqrt(practice[item%skills])))
			if c.coinFlips {
				chance = 0.5
			}
			right := rng.Float64() < chance
			practice[item%skills]++
			fmt.Fprintf(&text, "u%d,q%d,s%d,%d,%t,%d\n", learner, item, item%skills, time, right, learner%data.Folds+1)
			if c.twoSkills && item < items/2 {
				fmt.Fprintf(&text, "u%d,q%d,extra%d,%d,%t,%d\n", learner, item, item%2, time, right, learner%data.Folds+1)
			}
		}
	}
	log, err := data.ReadFrom("simulated", strings.NewReader(text.String()), data.Options{Protocol: c.protocol})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// smallJob trains a small model briefly, with windows short enough that histories span several.
func smallJob(t testing.TB, name string, log *data.Log, changes map[string]float64) Job {
	config, err := model.Configure(name, model.SizeOf(log), map[string]float64{"dim": 16, "slots": 3, "window": 16, "batch": 8, "epochs": 2, "rate": 0.01})
	for setting, value := range changes {
		if err == nil {
			err = config.Set(setting, value)
		}
	}
	split, splitErr := log.FoldSplit(1, 1)
	if err != nil || splitErr != nil {
		t.Fatal(err, splitErr)
	}
	return Job{Log: log, Split: split, Config: config, Backend: cpu.New(2)}
}

func mustRun(t testing.TB, job Job) *Result {
	t.Helper()
	result, err := Run(context.Background(), job)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustScore(t testing.TB, m *model.Model, log *data.Log, learners []int32) []float32 {
	t.Helper()
	scores, err := m.Score(cpu.New(2), log, learners)
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func forEachModel(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range model.Names() {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func expectClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: value %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}
