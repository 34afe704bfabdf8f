package train

import (
	"context"
	"maps"
	"math"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

// cohort describes a simulated log.
type cohort struct {
	learners, answers int
	coinFlips         bool
	// twoSkills writes some answers as two rows, as ASSIST2009 does.
	twoSkills bool
	protocol  data.Protocol
}

func (c cohort) log(t testing.TB) *data.Log {
	class := sim.Class{Learners: c.learners, Answers: c.answers, Ragged: true, Skills: 6, Items: 40,
		CoinFlips: c.coinFlips, Untidy: c.twoSkills}
	log, err := data.ReadFrom("simulated", strings.NewReader(sim.Style{RowPerSkill: true}.CSV(class)),
		data.Options{Protocol: c.protocol})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// smallJob trains a small model briefly, with windows short enough that histories span several.
func smallJob(t testing.TB, name string, log *data.Log, changes map[string]float64) Job {
	settings := map[string]float64{"dim": 16, "slots": 3, "window": 16, "batch": 8, "epochs": 2, "rate": 0.01}
	maps.Copy(settings, changes)
	definition, _ := model.Lookup(name) // Configure gives the error
	config, err := model.Configure(name, model.SizeOf(log), definition.Among(settings))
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
