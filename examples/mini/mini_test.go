package mini

import (
	"os"
	"strings"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestExampleLearnsTheDemo(t *testing.T) {
	log, err := data.Demo(data.Options{})
	must(t, err)
	split, err := log.FoldSplit(1, 1)
	must(t, err)
	config, err := model.Configure("mini", model.SizeOf(log), nil)
	must(t, err)
	result, err := train.Run(t.Context(), train.Job{Log: log, Split: split, Config: config, Backend: cpu.New(1)})
	must(t, err)
	// Near 1 would mean that it saw the answers.
	if auc := result.Test.AUC; !(auc > 0.57 && auc < 0.8) {
		t.Errorf("the test AUC is %v", auc)
	}
}

func TestDocsShowTheExample(t *testing.T) {
	source, err := os.ReadFile("mini.go")
	must(t, err)
	page, err := os.ReadFile("../../docs/adding-a-model.md")
	must(t, err)
	if _, code, _ := strings.Cut(string(source), "\n"); !strings.Contains(string(page), code) {
		t.Error("docs/adding-a-model.md no longer shows mini.go")
	}
}
