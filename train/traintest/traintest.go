// Package traintest gives tests a made-up log, and models trained on it for a moment.
package traintest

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
	"cldkt-gpu/train"
)

// Header starts every log.
const Header = "user_id,item_id,skill_id,timestamp,correct\n"

// Rows makes a learner's answers to the first items of a course. Some items have two skills and some
// none, and gaps run from none to a week.
func Rows(learner string, seed uint64, answers, items int) string {
	var rows strings.Builder
	rng := rand.New(rand.NewPCG(seed, 0))
	seconds, ability, item := int64(1_600_000_000), rng.NormFloat64(), 0
	for range answers {
		if rng.IntN(20) > 0 {
			seconds += int64(math.Exp(13 * rng.Float64()))
			item = rng.IntN(items)
		} else {
			item++
		}
		skills := fmt.Sprint("s", item/5)
		switch item % 10 {
		case 3:
			skills += fmt.Sprint("~~s", item/5+1)
		case 7:
			skills = ""
		}
		correct := 0
		if rng.NormFloat64() < ability+float64(item%3-1) {
			correct = 1
		}
		fmt.Fprintf(&rows, "%s,q%d,%s,%d,%d\n", learner, item, skills, seconds, correct)
	}
	return rows.String()
}

// Course is the log that the models are trained on.
func Course() string {
	text := Header
	for learner := range 30 {
		text += Rows(fmt.Sprint("u", learner), uint64(learner), 40, 40)
	}
	return text
}

// Stranger is 1,000 answers of one learner, with skills and items that Course lacks.
func Stranger() string { return Header + Rows("stranger", 99, 1000, 60) }

// Read reads a log, with any unanswered rows.
func Read(t testing.TB, text string, protocol data.Protocol) *data.Log {
	t.Helper()
	log, err := data.ReadFrom("test log", strings.NewReader(text), data.Options{Protocol: protocol, KeepUnanswered: true})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// Train trains a model with its defaults, for two epochs.
func Train(t testing.TB, name string, log *data.Log, seed int) *model.Model {
	t.Helper()
	config, err := model.Configure(name, model.SizeOf(log), map[string]float64{"epochs": 2, "batch": 4, "seed": float64(seed)})
	if err != nil {
		t.Fatal(err)
	}
	split, err := log.FoldSplit(1, 1)
	if err != nil {
		t.Fatal(err)
	}
	result, err := train.Run(context.Background(), train.Job{Log: log, Split: split, Config: config, Backend: cpu.New(1)})
	if err != nil {
		t.Fatal(err)
	}
	return result.Trained
}

// Default is the default model, trained on Course.
func Default(t testing.TB, seed int) *model.Model {
	t.Helper()
	return Train(t, model.Default, Read(t, Course(), data.Answers), seed)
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
