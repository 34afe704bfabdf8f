package report

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// awkwardNames start the fixture's learners, skills and items.
var awkwardNames = []string{
	`<img src=x onerror="console.error('ran')">`, `</script></svg><b id="injected">&amp;`, "caf\xe9 \xff", "bell\a\nline\uffff",
	"分数の足し算と引き算", "Lovelace, Ada", strings.Repeat("A very long name ", 12) + "end",
}

type shape struct {
	learners, skills, answers int
	timed                     bool
	seed                      uint64
}

var smallClass = shape{learners: 30, skills: 9, answers: 24, timed: true}

func name(kind string, n int) string {
	if n < len(awkwardNames) {
		return awkwardNames[n]
	}
	return fmt.Sprint(kind, n)
}

// log makes answers in which a skill's number is its difficulty, and a learner's their ability.
func (s shape) log(t testing.TB) *data.Log {
	t.Helper()
	rng, rows := rand.New(rand.NewPCG(s.seed, 1)), [][]string{{"user_id", "item_id", "skill_id", "correct", "timestamp"}}
	for learner := range s.learners {
		for step := range s.answers {
			skill, correct := rng.IntN(s.skills), "0"
			if rng.Float64() < 0.65-0.6*float64(skill)/float64(s.skills)+0.3*float64(learner)/float64(s.learners) {
				correct = "1"
			}
			rows = append(rows, []string{name("learner ", learner), name("item ", 2*skill+step%2), name("skill ", skill), correct, fmt.Sprint(1_700_000_000 + 40_000*step)})
		}
	}
	options := data.Options{Spelling: data.Spelling{SkillSeparator: "none"}}
	if !s.timed {
		options.Columns = map[string]string{"time": "none"}
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	return must(data.ReadFrom("class.csv", &text, options))(t)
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
	config := must(model.Configure(modelName, model.SizeOf(log), map[string]float64{"epochs": 2, "members": 1, "refit": 0}))(t)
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

// learnerParts unpacks each learner's part of a page, in the order of its list.
func learnerParts(t *testing.T, page string) (parts []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`data-part="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		unzipper := must(gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(html.UnescapeString(match[1])))))(t)
		parts = append(parts, string(must(io.ReadAll(unzipper))(t)))
	}
	return parts
}

func expectText(t *testing.T, page string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}
