package main

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/train/traintest"
)

// inTrainedFolder moves to a new folder that holds course.csv, small.csv and the model run.
func inTrainedFolder(t *testing.T) *live.Model {
	t.Chdir(t.TempDir())
	const small = "=cmd,q1,s0,1600000500,0\nb,q3,s0~~s1,1600000000,1\n=cmd,q6,s1,1600000000,1\nb,q2,s0,1600009000,\n"
	trained := traintest.Default(t, 1)
	m, err := live.New(trained)
	for _, err := range []error{err, os.Mkdir("run", 0o755), trained.Save("run/" + model.FileName),
		os.WriteFile("course.csv", []byte(traintest.Course()), 0o644), os.WriteFile("small.csv", []byte(traintest.Header+small), 0o644)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return m
}

// splitColumn returns a CSV's lines without one column of probabilities, and that column.
func splitColumn(t *testing.T, text, name string) (lines []string, column []float32) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	at := slices.Index(records[0], name)
	for _, record := range records {
		if p, err := strconv.ParseFloat(record[at], 32); err == nil {
			column = append(column, float32(p))
		}
		lines = append(lines, strings.Join(slices.Delete(record, at, at+1), ","))
	}
	return lines, column
}

func TestPredictKeepsTheInputsOrderAndIDs(t *testing.T) {
	m := inTrainedFolder(t)
	lines, p := splitColumn(t, stdoutOf(t, "predict", "run", "small.csv"), "p")
	want := []string{"user_id,item_id,skill_id,timestamp,correct",
		"'=cmd,q1,s0,1600000500,0", "b,q3,s0~~s1,1600000000,1", "'=cmd,q6,s1,1600000000,1", "b,q2,s0,1600009000,"}
	if !slices.Equal(lines, want) {
		t.Errorf("got %q", lines)
	}
	b, first := m.NewLearner(), live.Question{Skills: []string{"s0", "s1"}, Item: "q3", Time: time.Unix(1600000000, 0)}
	traintest.Agree(t, "answered", p[1:2], b.Predict(first))
	if err := b.Observe(live.Answer{Question: first, Correct: true}); err != nil {
		t.Fatal(err)
	}
	traintest.Agree(t, "unanswered", p[3:], b.Predict(live.Question{Skills: []string{"s0"}, Item: "q2", Time: time.Unix(1600009000, 0)}))

	stdoutOf(t, "predict", "run", "small.csv", "--out", "p.jsonl")
	text, _ := os.ReadFile("p.jsonl")
	var row map[string]any
	if err := json.NewDecoder(strings.NewReader(string(text))).Decode(&row); err != nil || row["user_id"] != "=cmd" || row["correct"] != 0.0 {
		t.Errorf("got %s (%v)", text, err)
	}
}

func TestEvalWritesWhatPredictDoes(t *testing.T) {
	inTrainedFolder(t)
	result := stdoutOf(t, "eval", "run", "course.csv", "--predictions", "p.csv", "--mastery", "--json")
	if text, _ := os.ReadFile("p.csv"); string(text) != stdoutOf(t, "predict", "run", "course.csv") {
		t.Error("the predictions differ")
	}
	if !strings.Contains(result, "rises_after_right") {
		t.Errorf("no measure of mastery in %s", result)
	}
}

func TestMasteryRows(t *testing.T) {
	inTrainedFolder(t)
	for flags, want := range map[string]string{
		"":                               "user_id,skill_id,answers '=cmd,s1,1 '=cmd,s0,1 b,s0,1 b,s1,1",
		"--at 1600000100 --learner =cmd": "user_id,skill_id,answers '=cmd,s1,1",
		"--at 2001-01-01":                "user_id,skill_id,answers",
		"--steps --learner =cmd": "user_id,step,timestamp,skill_id,answers '=cmd,1,1600000000,s1,1 '=cmd,1,1600000000,s0,0 " +
			"'=cmd,2,1600000500,s1,1 '=cmd,2,1600000500,s0,1",
	} {
		lines, _ := splitColumn(t, stdoutOf(t, strings.Fields("mastery run small.csv "+flags)...), "mastery")
		if got := strings.Join(lines, " "); got != want {
			t.Errorf("%q: got %s", flags, got)
		}
	}
}

func TestMasteryAgreesWithTheAPI(t *testing.T) {
	m := inTrainedFolder(t)
	l := m.Replay(traintest.Read(t, traintest.Course(), data.Answers), 3)
	printed := func(flags ...string) []float32 {
		_, column := splitColumn(t, stdoutOf(t, append([]string{"mastery", "run", "course.csv", "--learner", "u3"}, flags...)...), "mastery")
		return column
	}
	later, steps := l.Last().Add(time.Hour), printed("--steps")
	traintest.Agree(t, "later", printed("--at", later.Format(time.RFC3339)), l.Mastery(later, l.Skills()...))
	traintest.Agree(t, "all skills", printed("--all-skills"), l.Mastery(l.Last(), m.Skills()...))
	traintest.Agree(t, "last step", steps[(l.Answers()-1)*len(l.Skills()):], printed())
	slots, err := l.Slots(l.Last())
	if err != nil {
		t.Fatal(err)
	}
	traintest.Agree(t, "slots", printed("--slots"), slots)
}

func TestMistakesInApplyingAModel(t *testing.T) {
	inTrainedFolder(t)
	t.Setenv("CLDKT_GPU_TOKEN", "")
	if err := os.WriteFile("untimed.csv", []byte("user_id,skill_id,correct\na,s0,1\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"predict run small.csv --out small.csv":  "is an input",
		"predict run small.csv --out absent/p":   "cannot write absent/p",
		"predict run untimed.csv":                "these have none",
		"mastery run untimed.csv":                "these have none",
		"mastery run small.csv --at soon":        "not a time",
		"mastery run small.csv --at now --steps": "not both",
		"mastery run small.csv --learner c":      `no learner "c"`,
		"serve run small.csv":                    "--import",
		"serve absent --listen 0.0.0.0:0":        "needs a token",
		"serve absent --listen 8080":             "HOST:PORT",
	} {
		expectRefusal(t, want, strings.Fields(line)...)
	}
}
