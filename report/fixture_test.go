package report

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// awkwardNames start the fixture's learners, skills and items.
var awkwardNames = []string{
	`<img src=x onerror="console.error('ran')">`, `</script></svg><b id="injected">&amp;`, "caf\xe9 \xff",
	"bell\a\nline\uffff",
	"分数の足し算と引き算", "Lovelace, Ada", strings.Repeat("A very long name ", 12) + "end",
	"caf\xe8 \xff", "__proto__", "50% + #1 &learner=2", "\u202eZoë", strings.Repeat("W", 200), strings.Repeat(
		"A very long name ", 5) + "but this one differs " + strings.Repeat("A very long name ", 5) + "end",
}

type shape struct {
	learners, skills, answers int
	timed                     bool
	seed                      uint64
}

var smallClass = shape{learners: 30, skills: 14, answers: 24, timed: true}

func name(kind string, n int) string {
	if n < len(awkwardNames) {
		return awkwardNames[n]
	}
	return fmt.Sprint(map[string]string{"u": "learner ", "q": "item ", "s": "skill "}[kind], n)
}

func (s shape) log(t testing.TB) *data.Log {
	t.Helper()
	style := sim.Style{Name: name}
	if !s.timed {
		style.Time = sim.NoTime
	}
	return logOf(t, style.CSV(sim.Class{Seed: s.seed, Learners: s.learners, Answers: s.answers, Skills: s.skills,
		Items: 2 * s.skills}))
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func trainedReport(t testing.TB, modelName string, log *data.Log) Report {
	t.Helper()
	config := must(model.Configure(modelName, model.SizeOf(log), map[string]float64{"epochs": 2, "members": 1,
		"refit": 0}))(t)
	split := must(log.FoldSplit(1, 1))(t)
	split.Train, split.Valid = split.Train[:min(len(split.Train), 200)], split.Valid[:min(len(split.Valid), 50)]
	result := must(train.Run(t.Context(), train.Job{Log: log, Split: split, Config: config, Backend: cpu.New(1)}))(t)
	return Report{Model: result.Trained, Log: log, Source: "<i>class</i>.csv", Limits: Thorough, Backend: cpu.New(1)}
}

func written(t testing.TB, r Report) (path, page string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), FileName)
	if err := r.Write(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	return path, string(must(os.ReadFile(path))(t))
}

// numbersIn unpacks what a page's script draws.
func numbersIn(t testing.TB, page string) (n numbers) {
	t.Helper()
	packed := regexp.MustCompile(`id="numbers">([^<]*)`).FindStringSubmatch(page)[1]
	unzipper := must(gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed))))(t)
	if err := json.NewDecoder(unzipper).Decode(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func numbersOf(t testing.TB, r Report) numbers {
	t.Helper()
	_, page := written(t, r)
	return numbersIn(t, page)
}

func (n numbers) find(t testing.TB, key string) *learner {
	t.Helper()
	i := slices.IndexFunc(n.Learners, func(l *learner) bool { return l.Key == key })
	if i < 0 {
		t.Fatalf("the page lacks the learner %q", key)
	}
	return n.Learners[i]
}

func logOf(t testing.TB, text string) *data.Log {
	t.Helper()
	return must(data.ReadFrom("class.csv", strings.NewReader(text),
		data.Options{Spelling: data.Spelling{SkillSeparator: "none"}}))(t)
}

func expectText(t *testing.T, page string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}
