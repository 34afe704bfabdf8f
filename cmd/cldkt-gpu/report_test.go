package main

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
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

// openingOf reads what the flags set among a page's packed numbers.
func openingOf(t *testing.T, path string) (first string, target float64) {
	t.Helper()
	page, err := os.ReadFile(path)
	succeed(t, err)
	_, packed, _ := strings.Cut(string(page), `id="numbers">`)
	packed, _, _ = strings.Cut(packed, "<")
	unzipper, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	succeed(t, err)
	var numbers struct {
		First  string
		Target float64
	}
	succeed(t, json.NewDecoder(unzipper).Decode(&numbers))
	return numbers.First, numbers.Target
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

	stdoutOf(t, "report", "run", "class.csv", "--learner", "Lovelace, Ada", "--learner", "c", "--target", "0.65",
		"--out", "page.html")
	expectPage(t, "page.html", "Learners held out of training")
	if first, target := openingOf(t, "page.html"); first != "Lovelace, Ada" || target != 65 {
		t.Errorf("the page opens on %q, with a target of %v%%", first, target)
	}
	expectRefusal(t, "between 0 and 1", "report", "run", "class.csv", "--target", "80")
	expectRefusal(t, `no learner "z"`, "report", "run", "class.csv", "--learner", "z")
	for _, input := range []string{"class.csv", filepath.Join("run", "model.safetensors")} {
		expectRefusal(t, "is an input", "report", "run", "class.csv", "--out", input)
	}
	expectPage(t, "class.csv", log)
}
