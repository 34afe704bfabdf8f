package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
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
		os.WriteFile("course.csv", []byte(traintest.Course.CSV()), 0o644),
		os.WriteFile("small.csv", []byte(sim.Header+small), 0o644)} {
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
	traintest.Agree(t, "unanswered", p[3:],
		b.Predict(live.Question{Skills: []string{"s0"}, Item: "q2", Time: time.Unix(1600009000, 0)}))

	stdoutOf(t, "predict", "run", "small.csv", "--out", "p.jsonl")
	text, _ := os.ReadFile("p.jsonl")
	var row map[string]any
	if err := json.NewDecoder(strings.NewReader(string(text))).Decode(&row); err != nil || row["user_id"] != "=cmd" ||
		row["correct"] != 0.0 {
		t.Errorf("got %s (%v)", text, err)
	}
}

func TestEveryInputRowIsTraced(t *testing.T) {
	inTrainedFolder(t)
	const log = ",q1,s0,1600000000,1\nb,q3,s0,1600000900,1\n,,,,\n a ,q2,s0,1600000000,0\nb,q3,s1,1600000900,1\n" +
		"b,q1,s0,1600000000,0\n"
	if err := os.WriteFile("log.csv", []byte(sim.Header+log), 0o644); err != nil {
		t.Fatal(err)
	}
	_, p := splitColumn(t, stdoutOf(t, "predict", "run", "log.csv"), "p")
	text := stdoutOf(t, "predict", "run", "log.csv", "--rows", "--origins", "origins.json")
	lines, got := splitColumn(t, text, "p")
	if strings.Join(lines, " ") != "row 1 2 3 4 5 6" || !slices.Equal(got, []float32{p[0], p[1], p[0], p[2]}) ||
		!strings.Contains(text, "\n1,\n") || !strings.Contains(text, "\n3,\n") {
		t.Errorf("the answers have %v, and the rows\n%s", p, text)
	}
	var o origins
	content, _ := os.ReadFile("origins.json")
	if err := json.Unmarshal(content, &o); err != nil || o.Rows != 6 || o.Columns["user"] != "user_id" ||
		fmt.Sprint(o.LearnerRows) != "map[a:4 b:2]" {
		t.Errorf("got %s (%v)", content, err)
	}
	expectRefusal(t, "is an input", "mastery", "run", "log.csv", "--origins", "log.csv")
}

func TestEvalWritesWhatPredictDoes(t *testing.T) {
	inTrainedFolder(t)
	result := stdoutOf(t, "eval", "run", "course.csv", "--predictions", "p.csv", "--include-fitted",
		"--mastery", "--json")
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
		"--learner \u00a0b":              "user_id,skill_id,answers b,s0,1 b,s1,1",
		"--at 2001-01-01":                "user_id,skill_id,answers",
		"--steps --learner =cmd": "user_id,step,timestamp,skill_id,answers '=cmd,1,1600000000,s1,1 " +
			"'=cmd,1,1600000000,s0,0 " +
			"'=cmd,2,1600000500,s1,1 '=cmd,2,1600000500,s0,1",
	} {
		lines, _ := splitColumn(t,
			stdoutOf(t, strings.Split(strings.TrimSpace("mastery run small.csv "+flags), " ")...), "mastery")
		for i := range lines {
			lines[i] = regexp.MustCompile(`,(right|\d+),(evidence|none|little).*`).ReplaceAllString(lines[i], "")
		}
		if got := strings.Join(lines, " "); got != want {
			t.Errorf("%q: got %s", flags, got)
		}
	}
}

func TestMasteryAgreesWithTheAPI(t *testing.T) {
	m := inTrainedFolder(t)
	l := m.Replay(traintest.Read(t, traintest.Course.CSV(), data.Answers), 3)
	printed := func(flags ...string) []float32 {
		_, column := splitColumn(t,
			stdoutOf(t, append([]string{"mastery", "run", "course.csv", "--learner", "u3"}, flags...)...), "mastery")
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
		"mastery run small.csv --target 80":      "between 0 and 1",
		"review run small.csv --limit 0":         "1 or more",
		"serve run small.csv":                    "--import",
		"serve absent --no-token --listen :0":    "needs a token",
		"serve absent --listen 8080":             "HOST:PORT",
	} {
		expectRefusal(t, want, strings.Fields(line)...)
	}
}

// The reader knows each format by its content, so it cannot be misled by a name.
func TestATablesFileIsWhatItsNameSays(t *testing.T) {
	inTrainedFolder(t)
	want := printedChecksum(t, "course.csv")
	for name, start := range map[string]string{"p.parquet": "PAR1", "P.PARQUET": "PAR1", "p.tsv": "user_id\t",
		"p.csv.gz": "\x1f\x8b", "p.ndjson": "{", "p": "user_id,"} {
		for _, line := range []string{"predict run course.csv --out ",
			"eval run course.csv --include-fitted --predictions "} {
			stdoutOf(t, strings.Fields(line+name)...)
			if !strings.HasPrefix(fileText(t, name), start) || printedChecksum(t, name) != want {
				t.Errorf("%s%s wrote %.40q", line, name, fileText(t, name))
			}
		}
		stdoutOf(t, "mastery", "run", "course.csv", "--steps", "--threads", fmt.Sprint(runtime.GOMAXPROCS(0)),
			"--out", name)
		if !strings.HasPrefix(fileText(t, name), start) {
			t.Errorf("mastery wrote %.40q to %s", fileText(t, name), name)
		}
	}
	expectRefusal(t, "end its name in", "predict", "run", "course.csv", "--out", "p.xlsx")
	expectRefusal(t, "would not be Parquet", "predict", "run", "course.csv", "--jsonl", "--out", "p.parquet")
}

func printedChecksum(t *testing.T, path string) string {
	var summary data.Summary
	succeed(t, json.Unmarshal([]byte(stdoutOf(t, "inspect", path, "--json")), &summary))
	return summary.Checksum
}
