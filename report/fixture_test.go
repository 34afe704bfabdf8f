package report

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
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
	return fmt.Sprint(map[string]string{"u": "learner ", "q": "item ", "s": "skill "}[kind], n)
}

func (s shape) log(t testing.TB) *data.Log {
	t.Helper()
	style := sim.Style{Name: name}
	if !s.timed {
		style.Time = sim.NoTime
	}
	text := style.CSV(sim.Class{Seed: s.seed, Learners: s.learners, Answers: s.answers, Skills: s.skills, Items: 2 * s.skills})
	return must(data.ReadFrom("class.csv", strings.NewReader(text), data.Options{Spelling: data.Spelling{SkillSeparator: "none"}}))(t)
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
