package main

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

// outputsOf runs a command line that must succeed, and returns all that it printed.
func outputsOf(t *testing.T, line string) string {
	t.Helper()
	var printed bytes.Buffer
	succeed(t, run(t.Context(), strings.Fields(line), &printed, &printed))
	return printed.String()
}

func rowsOf(log string) string { return strings.TrimPrefix(log, sim.Header) }

func TestFiguresLeaveOutWhatTheModelWasFittedOn(t *testing.T) {
	besideTinyLog(t)
	test := printedBy(t, quickRun("--out run")...).Test
	longer, otherSchool := tinyClass, tinyClass
	longer.Answers, otherSchool.Seed = 25, 9
	for name, c := range map[string]struct {
		log            string
		scored, fitted int
	}{
		"its own log":    {tinyLog(0, 30), 120, 480},
		"more learners":  {tinyLog(40, 7) + rowsOf(tinyLog(0, 30)), 260, 480},
		"more answers":   {longer.CSV(), 270, 480},
		"another school": {otherSchool.CSV(), 600, 0},
	} {
		putFile(t, "later.csv", c.log)
		got := printedBy(t, "eval", "run", "later.csv", "--predictions", "p.csv")
		all := printedBy(t, "eval", "run", "later.csv", "--include-fitted")
		if got.Answers != c.scored || got.Fitted != c.fitted || all.Answers != c.scored+c.fitted ||
			strings.Count(fileText(t, "p.csv"), "\n") != c.scored+1 {
			t.Errorf("%s: got %+v, and with fitted answers %+v", name, got, all)
		}
		if name == "its own log" && got.AUC != test.AUC {
			t.Errorf("AUC %v, where train tested %v", got.AUC, test.AUC)
		}
		if said := strings.Contains(outputsOf(t, "eval run later.csv"),
			"left out 480 answers"); said != (c.fitted > 0) {
			t.Errorf("%s: saying what is left out: %t", name, said)
		}
	}

	putFile(t, "later.csv", longer.CSV())
	if text := outputsOf(t, "eval run later.csv --include-fitted"); !strings.Contains(text, "include 480 answers") {
		t.Error(text)
	}
	stdoutOf(t, "report", "run", "later.csv")
	expectPage(t, "report.html", "scores 270 answers", "leaves out 480 answers")
	stdoutOf(t, "report", "run", "log.csv", "--include-fitted")
	expectPage(t, "report.html", "with fitted answers", "includes 480 answers")

	expectRefusal(t, "nothing is left to score", "eval", "run", "log.csv", "--fold", "2")
	log, err := data.Read([]string{"log.csv"}, data.Options{})
	succeed(t, err)
	split, err := log.FoldSplit(1, 1)
	succeed(t, err)
	putFile(t, "later.csv", tinyLog(int(split.Train[0]), 1))
	expectRefusal(t, "fitted on all 20 answers; --include-fitted", "eval", "run", "later.csv")
	stdoutOf(t, "report", "run", "later.csv")
	expectPage(t, "report.html", "nothing here is left to score")
	if strings.Contains(fileText(t, "run/"+model.FileName), `"u1`) {
		t.Error("the model's file names a learner")
	}
}

func TestEvalRepeatsTheTestOfAStudysModel(t *testing.T) {
	besideTinyLog(t)
	for _, flags := range []string{"", " --split paper --seed 3"} {
		var compared struct{ Models []printedRun }
		succeed(t, json.Unmarshal([]byte(studyOutput(t, "study",
			"compare log.csv --models cldkt-plus:seed=2 --fold 1 --epochs 1 --json"+flags)), &compared))
		stored := compared.Models[0].Folds[0]
		if got := printedBy(t, "eval", stored.Out, "log.csv", "--fold", "1"); got.AUC != stored.Test.AUC ||
			got.Fitted != 0 {
			t.Errorf("%q: compare tested %+v and eval gives %+v", flags, stored.Test, got)
		}
	}
}

func TestAModelOfFormat1LeavesOutWhatItCanAndSaysWhenItCannot(t *testing.T) {
	t.Chdir("testdata/stored/0.1.0")
	m, err := model.Load("cldkt-plus")
	succeed(t, err)
	if got := printedBy(t, "eval", "cldkt-plus", "log.csv"); got.Fitted != 480 ||
		!(math.Abs(got.AUC-float64(m.Training.Test.AUC)) < 1e-3) {
		t.Errorf("got %+v, where train tested %v", got, m.Training.Test.AUC)
	}
	if text := outputsOf(t, "eval cldkt-plus new.csv"); !strings.Contains(text, "may include them") {
		t.Error(text)
	}
}

func TestOnlyAModelOfTheDemoGoesWithoutALog(t *testing.T) {
	besideTinyLog(t)
	stdoutOf(t, quickRun("--out run")...)
	stdoutOf(t, "train", "--out", "demo", "--epochs", "1", "--model", "dkvmn", "--columns", "item=none")
	for _, command := range []string{"predict", "eval", "mastery", "report"} {
		expectRefusal(t, "name a log", command, "run")
		stdoutOf(t, command, "demo")
	}
}
