package zoo_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
	"cldkt-gpu/train/traintest"
)

// class has strong and weak learners, which only their earlier answers reveal.
var class = sim.Class{Learners: 300, Answers: 25, Ragged: true, Skills: 6, Items: 30, Untidy: true}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(c sim.Class, columns map[string]string) *data.Log {
	return must(data.ReadFrom("log.csv", strings.NewReader(c.CSV()), data.Options{Columns: columns}))
}

func trainOn(t *testing.T, name string, log *data.Log, settings map[string]float64) *train.Result {
	config := must(model.Configure(name, model.SizeOf(log), must(model.Lookup(name)).Among(settings)))
	return must(train.Run(t.Context(), train.Job{Log: log, Split: must(log.FoldSplit(1, 1)), Config: config,
		Backend: cpu.New(1)}))
}

func TestBaselinesLearnFromHistory(t *testing.T) {
	for _, name := range []string{"dkt", "dkt-forget", "akt", "gikt", "logistic", "deep-irt", "sakt", "simplekt"} {
		for items, dim := range map[string]float64{"item_id": 16, "none": 9} {
			t.Run(name+"/"+items, func(t *testing.T) {
				log := read(class, map[string]string{"item": items})
				result := trainOn(t, name, log, map[string]float64{"dim": dim, "window": 25, "batch": 8, "rate": 0.01,
					"epochs": 8})
				// Only a history shows who is strong, so the same question is rated higher after right answers.
				strong, weak := *log, *log
				strong.Outcome = slices.Repeat([]data.Outcome{data.Right}, log.Len())
				weak.Outcome = make([]data.Outcome, log.Len())
				high := must(result.Trained.Score(cpu.New(1), &strong, log.Everyone()))
				low := must(result.Trained.Score(cpu.New(1), &weak, log.Everyone()))
				if apart := metrics.AUC(slices.Concat(high, low),
					slices.Concat(strong.Outcome, weak.Outcome)); !(result.Test.AUC > 0.6 && apart > 0.8) {
					t.Errorf("the test AUC is %v, and that between strong and weak learners %v", result.Test.AUC, apart)
				}
			})
		}
	}
}

func TestGIKTOwesNothingToTheRestOfAFile(t *testing.T) {
	few := class
	few.Learners = 12
	log := read(few, nil)
	m := trainOn(t, "gikt", log, map[string]float64{"epochs": 2}).Trained
	for few.First = range 12 {
		among := must(m.Score(cpu.New(1), log, []int32{int32(few.First)}))
		traintest.Agree(t, "in another file", must(m.Score(cpu.New(1), read(few, nil), []int32{0})), among)
		if among[0] == 0.5 {
			t.Error("a first answer gets even odds")
		}
	}
}

// The class learns just as the model assumes, so its forecasts should be the best that there are.
func TestBKTFindsTheTruthOfItsOwnKindOfLearner(t *testing.T) {
	lasting := sim.Class{Kind: sim.Lasting, Learners: 800, Answers: 40, Skills: 4, Items: 8}
	m := must(live.New(trainOn(t, "bkt", read(lasting, nil), nil).Trained))
	lasting.First, lasting.Learners, lasting.Answers = lasting.Learners, 100, 12
	later, squares := read(lasting, nil), 0.0
	for learner := range lasting.Learners {
		miss := float64(m.Replay(later, learner).Mastery(time.Time{}, "s2")[0]) -
			lasting.Truth(lasting.First+learner)(2, 0)
		squares += miss * miss / float64(lasting.Learners)
	}
	if !(math.Sqrt(squares) < 0.025) || m.Timed() {
		t.Errorf("the RMSE is %v", math.Sqrt(squares))
	}
}
