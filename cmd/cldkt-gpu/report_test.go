package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func expectPage(t *testing.T, path string, wanted ...string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range wanted {
		if !strings.Contains(string(page), text) {
			t.Errorf("%s lacks %q", path, text)
		}
	}
}

func TestTrainLeavesAReportAndReportWritesOne(t *testing.T) {
	t.Chdir(t.TempDir())
	log := "user_id,skill_id,correct\n"
	for _, learner := range []string{`"Lovelace, Ada"`, "b", "c", "d", "e", "f"} {
		log += learner + ",sums,1\n" + learner + ",roots,0\n" + learner + ",sums,0\n"
	}
	if err := os.WriteFile("class.csv", []byte(log), 0o644); err != nil {
		t.Fatal(err)
	}
	stdoutOf(t, "train", "class.csv", "--epochs", "1", "--out", "run")
	expectPage(t, filepath.Join("run", "report.html"), "class.csv", "test learners, AUC")
	stdoutOf(t, "train", "class.csv", "--epochs", "1", "--cv", "--out", "folds")
	expectPage(t, filepath.Join("folds", "report.html"), "mean of 5 folds", "fold 5, AUC")

	stdoutOf(t, "report", "run", "class.csv", "--learner", "Lovelace, Ada", "--learner", "c", "--out", "page.html")
	expectPage(t, "page.html", `<option value="0" selected`, "Learners held out of training")
	expectRefusal(t, `no learner "z"`, "report", "run", "class.csv", "--learner", "z")
	for _, input := range []string{"class.csv", filepath.Join("run", "model.safetensors")} {
		expectRefusal(t, "is an input", "report", "run", "class.csv", "--out", input)
	}
	expectPage(t, "class.csv", log)
}
