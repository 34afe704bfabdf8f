package study

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

func testSweep(d *Data) *Sweep {
	space := must(
		ReadSpace("cldkt", []byte("rate: [0.00001, 0.003, 0.02, 900]\nslots: 2, 4\ndim: 8\nbatch: 8\nepochs: 5")))
	return must(d.Sweep(Search{Model: "cldkt-l", Space: space}))
}

func outcome(sweep *Sweep) (text string) {
	for _, trial := range sweep.Ranked() {
		text += fmt.Sprintln(trial.Label, trial.Result.Status, trial.Result.Epochs, float64(trial.Result.Valid.AUC))
	}
	return text
}

func TestASweepIsTheSameShardedAndBlindToTestLearners(t *testing.T) {
	d, alone := demo(1), studyIn(t.TempDir(), 2)
	whole := testSweep(d)
	complete(t, alone, whole.Runs())
	want, winner := outcome(whole), must(whole.TestWinner(t.Context(), alone))
	for _, status := range []Status{Finished, Stopped, Diverged} {
		if !strings.Contains(want, string(status)) {
			t.Fatalf("no trial is %s:\n%s", status, want)
		}
	}
	if slices.ContainsFunc(whole.Trials, func(trial *Trial) bool { return trial.Result.Test != nil }) {
		t.Error("a trial was tested")
	}
	if winner.Result.Valid != whole.Ranked()[0].Result.Valid {
		t.Error("the tested model is not the best trial's")
	}

	t.Run("sharded", func(t *testing.T) {
		// The pilot belongs to the shard that runs last.
		s := studyIn(t.TempDir(), 1)
		for _, index := range []int{2, 1, 0} {
			if err := s.CompleteShard(t.Context(), testSweep(d).Runs(), Shard{index, 3}); err != nil {
				t.Fatal(err)
			}
		}
		merged := testSweep(d)
		if err := s.Merge(merged.Runs()); err != nil {
			t.Fatal(err)
		}
		if got := outcome(merged); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
		if !slices.Equal(must(merged.TestWinner(t.Context(), s)).Result.TestScores, winner.Result.TestScores) {
			t.Error("the winners' test scores differ")
		}
	})

	t.Run("test outcomes reversed", func(t *testing.T) {
		log := must(data.Demo(data.Options{}))
		for _, learner := range d.Splits[0].Test {
			for answer := log.Start[learner]; answer < log.Start[learner+1]; answer++ {
				log.Outcome[answer] ^= 1
			}
		}
		blind := testSweep(dataOf(log, 1))
		complete(t, studyIn(t.TempDir(), 2), blind.Runs())
		if got := outcome(blind); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	})
}

func TestHopeless(t *testing.T) {
	pilot := &Result{Status: Finished}
	pilot.Epochs, pilot.Valid.AUC = 10, 0.8
	for name, c := range map[string]struct {
		aucs []metrics.Figure
		want bool
	}{
		"too early to say":  {[]metrics.Figure{0.5, 0.5}, false},
		"flat and behind":   {[]metrics.Figure{0.7, 0.701, 0.702}, true},
		"behind but rising": {[]metrics.Figure{0.6, 0.63, 0.66}, false},
		"flat and close":    {[]metrics.Figure{0.798, 0.798, 0.798}, false},
		"was ahead":         {[]metrics.Figure{0.81, 0.7, 0.6}, false},
	} {
		var curve []model.Epoch
		for _, auc := range c.aucs {
			curve = append(curve, model.Epoch{ValidAUC: auc})
		}
		if got := hopeless(curve, 100, pilot); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestPoints(t *testing.T) {
	defaults := model.Config{Dim: 32, Rate: 0.008}
	points := func(file string, count int, seed uint64) []point {
		return must(must(ReadSpace("cldkt", []byte(file))).points(defaults, count, seed))
	}
	want := []point{{"dim": 48, "rate": 0.01}, {"dim": 16, "rate": 0.001}, {"dim": 48, "rate": 0.001},
		{"dim": 16, "rate": 0.01}}
	for _, file := range []string{"dim: [16, 48]\nrate: [1e-3, 0.01]", `{"rate": [0.01, 0.001, 0.01], "Dim": [48, 16]}`,
		"\ufeffdim: 16, 48\r\nrate: 0.001,0.01\r\n"} {
		for _, count := range []int{0, 4, 99} {
			if got := points(file, count, 1); !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %v", file, got)
			}
		}
	}
	if got := points("slots: 2..4", 50, 1); len(got) != 3 {
		t.Errorf("three whole numbers gave %v", got)
	}
	for seed := range uint64(20) {
		const file = "dim: 8..64\nrate: 0.0001..0.01\ndropout: 0..0.5"
		few, many := points(file, 5, seed), points(file, 200, seed)
		if len(many) != 200 || !reflect.DeepEqual(few, many[:5]) ||
			!reflect.DeepEqual(few[0], point{"dim": 32, "rate": 0.008, "dropout": 0}) {
			t.Fatalf("seed %d: %v", seed, few)
		}
		low := 0
		for _, p := range many {
			if _, err := model.Configure("cldkt", model.Size{}, p); err != nil || p["dim"] < 8 || p["dim"] > 64 ||
				p["rate"] < 0.0001 || p["rate"] > 0.01 || p["dropout"] > 0.5 {
				t.Fatalf("seed %d: %v, %v", seed, p, err)
			}
			if p["rate"] < 0.001 {
				low++
			}
		}
		if low < 70 || low > 130 {
			t.Errorf("seed %d: %d of 200 rates are in the lower half of the log scale", seed, low)
		}
	}
}

func TestBadSpaces(t *testing.T) {
	for file, want := range map[string]string{
		"": "expected lines", "- 1": "expected lines", "dim: 1\ndim: 2": "already defined", "size: 3": "no setting",
		"dim: []": "must be a number", "dim: 1.5": "whole number", "rate: NaN": "must be a number",
		"dim: big":   "must be a number",
		"dim: 64..8": "LOW..HIGH", "dim: 1..2..3": "LOW..HIGH", "dropout: 0...5": "LOW..HIGH",
		"rate: {min: 1}": "must be a number",
	} {
		if _, err := ReadSpace("cldkt", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
	huge := Space{}
	for _, name := range []string{"dim", "slots", "batch", "window", "epochs"} {
		if err := huge.Set("cldkt", name, "1,2,3,4,5,6,7"); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := huge.points(model.Config{}, 0, 1); err == nil || !strings.Contains(err.Error(), "Trials") {
		t.Errorf("a grid of 16,807: %v", err)
	}
}
