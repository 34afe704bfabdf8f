// Package traintest gives tests made-up logs, and models trained on them for a moment.
package traintest

import (
	"context"
	"math"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Course is the class that the models are trained on, and Stranger is a learner with a long history, and
// with skills and items that Course lacks.
var (
	Course   = sim.Class{Learners: 30, Answers: 40, Skills: 8, Items: 40, Untidy: true}
	Stranger = sim.Class{First: 99, Learners: 1, Answers: 1000, Skills: 12, Items: 60, Untidy: true}
)

// Read reads a log, with any unanswered rows.
func Read(t testing.TB, text string, protocol data.Protocol) *data.Log {
	t.Helper()
	log, err := data.ReadFrom("test log", strings.NewReader(text),
		data.Options{Protocol: protocol, KeepUnanswered: true})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func configure(t testing.TB, name string, log *data.Log, changes map[string]float64) model.Config {
	t.Helper()
	definition, _ := model.Lookup(name) // Configure gives the error
	config, err := model.Configure(name, model.SizeOf(log), definition.Among(changes))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// Train trains a model with its defaults, for two epochs.
func Train(t testing.TB, name string, log *data.Log, seed int) *model.Model {
	t.Helper()
	return trainWith(t, name, log, map[string]float64{"epochs": 2, "batch": 4, "seed": float64(seed)})
}

func trainWith(t testing.TB, name string, log *data.Log, changes map[string]float64) *model.Model {
	t.Helper()
	config := configure(t, name, log, changes)
	split, err := log.FoldSplit(1, 1)
	if err != nil {
		t.Fatal(err)
	}
	result, err := train.Run(context.Background(), train.Job{Log: log, Split: split, Config: config,
		Backend: cpu.New(1)})
	if err != nil {
		t.Fatal(err)
	}
	return result.Trained
}

// OfClass trains the default model very briefly, for its mastery: the curve does not depend on the networks.
func OfClass(t testing.TB, class sim.Class, style sim.Style) *model.Model {
	t.Helper()
	log := Read(t, style.CSV(class), data.Answers)
	return trainWith(t, model.Default, log, map[string]float64{"epochs": 1, "members": 1, "dim": 2, "slots": 1})
}

// Default is the default model, trained on Course.
func Default(t testing.TB, seed int) *model.Model {
	t.Helper()
	return Train(t, model.Default, Read(t, Course.CSV(), data.Answers), seed)
}

// Agree fails unless the probabilities match within 1e-5.
func Agree(t testing.TB, what string, got, want []float32) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: got %d probabilities, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-5) {
			t.Fatalf("%s: probability %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}
