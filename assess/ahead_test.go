package assess_test

import (
	"slices"
	"testing"

	"cldkt-gpu/assess"
	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
	"cldkt-gpu/train/traintest"
)

// eachAhead gives each model, with windows shorter than the histories, and some learners' last answers.
func eachAhead(t *testing.T, test func(t *testing.T, m *model.Model, hidden model.Selection)) {
	withFeatures := must(model.Lookup("dkt-forget"))
	withFeatures.Name, withFeatures.Windowed = "windowed-features", true
	model.Register(withFeatures)
	log := traintest.Read(t,
		sim.Class{Learners: 20, Answers: 25, Ragged: true, Skills: 4, Items: 12, Untidy: true}.CSV(), data.Answers)
	split := must(log.FoldSplit(1, 1))
	for _, name := range model.Names() {
		t.Run(name, func(t *testing.T) {
			small := must(model.Lookup(name)).Among(map[string]float64{"epochs": 2, "dim": 8, "window": 7})
			config := must(model.Configure(name, model.SizeOf(log), small))
			m := must(train.Run(t.Context(), train.Job{Log: log, Split: split, Config: config, Backend: cpu.New(1),
				SkipCurve: true})).Trained
			test(t, m, assess.Horizon{Share: 0.6}.Hidden(model.Tested(log, split)))
		})
	}
}

func hiddenRows(s model.Selection) []model.Prediction {
	return slices.Collect(s.Among(make([]float32, s.Log.Count(s.Learners))))
}

func TestPredictingAheadSeesNoHiddenOutcome(t *testing.T) {
	eachAhead(t, func(t *testing.T, m *model.Model, hidden model.Selection) {
		flipped, log := hidden, *hidden.Log
		flipped.Log, log.Outcome = &log, slices.Clone(log.Outcome)
		for _, p := range hiddenRows(hidden) {
			log.Outcome[p.Row] ^= 1
		}
		for _, accumulative := range []bool{false, true} {
			if !slices.Equal(must(assess.ScoreAhead(m, cpu.New(1), flipped, accumulative)),
				must(assess.ScoreAhead(m, cpu.New(1), hidden, accumulative))) {
				t.Errorf("hidden outcomes changed a prediction, with accumulative=%t", accumulative)
			}
		}
		if slices.Equal(must(m.Score(cpu.New(1), &log, hidden.Learners)),
			must(m.Score(cpu.New(1), hidden.Log, hidden.Learners))) {
			t.Error("they change none of the usual predictions either")
		}
	})
}

func TestEachFormOfPredictingAheadIsItsDefinition(t *testing.T) {
	eachAhead(t, func(t *testing.T, m *model.Model, hidden model.Selection) {
		var direct, fedBack []float32
		for i, learner := range hidden.Learners {
			start, end := hidden.Log.Rows(learner)
			var known []int32
			for row := start; row < hidden.From(i); row++ {
				known = append(known, int32(row))
			}
			for row := hidden.From(i); row < end; row++ {
				alone := hidden.Log.Excerpt([]int32{0, int32(len(known) + 1)}, append(known, int32(row)))
				direct = append(direct, must(m.Score(cpu.New(1), alone, []int32{0}))[len(known)])
			}
		}
		traintest.Agree(t, "non-accumulative", must(assess.ScoreAhead(m, cpu.New(1), hidden, false)), direct)

		got, guessed := must(assess.ScoreAhead(m, cpu.New(1), hidden, true)), *hidden.Log
		guessed.Outcome = slices.Clone(guessed.Outcome)
		for i, p := range hiddenRows(hidden) {
			guessed.Outcome[p.Row] = data.Answer{Correct: got[i] >= 0.5}.Outcome()
		}
		for p := range hidden.Among(must(m.Score(cpu.New(1), &guessed, hidden.Learners))) {
			fedBack = append(fedBack, p.P)
		}
		traintest.Agree(t, "accumulative", got, fedBack)
	})
}

func TestAHorizonHidesTheEndOfWhatIsScored(t *testing.T) {
	log := traintest.Read(t, sim.Class{Learners: 1, Answers: 14, Skills: 2, Items: 4}.CSV(), data.Answers)
	scored := model.Selection{Log: log, Learners: []int32{0}, Skipped: []int{4}}
	for horizon, want := range map[assess.Horizon]int{{Steps: 3}: 11, {Steps: 50}: 4, {Share: 0.9}: 5,
		{Share: 0.25}: 11, {Share: 1}: 4} {
		if got := horizon.Hidden(scored).From(0); got != want {
			t.Errorf("%v starts at %d, not %d", horizon, got, want)
		}
	}
}
