package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// runStudy runs a command line on the CPU with its runs in folder, and returns its standard output.
func runStudy(t *testing.T, folder, line string) (string, error) {
	var out strings.Builder
	err := run(t.Context(), append(strings.Fields(line), "--device", "cpu", "--out", folder), &out, io.Discard)
	return out.String(), err
}

func studyOutput(t *testing.T, folder, line string) string {
	t.Helper()
	out, err := runStudy(t, folder, line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return out
}

func TestCompareInEveryFormat(t *testing.T) {
	const line = "compare --models DKVMN,dkvmn:dim=4 --dim 8 --epochs 1 "
	folder := t.TempDir()
	studyOutput(t, folder, line+"--shard 1/2")
	if _, err := runStudy(t, folder, line+"--merge"); err == nil || !strings.Contains(err.Error(), "shard 0/2") {
		t.Errorf("a merge with a shard missing: %v", err)
	}
	studyOutput(t, folder, line+"--shard 2/2")

	var result struct {
		Best   string
		Models []struct {
			Model  string
			Config struct{ Dim, Epochs int }
			Test   struct{ AUC float64 }
			Folds  []struct{ Test struct{ AUC float64 } }
		}
	}
	if err := json.Unmarshal([]byte(studyOutput(t, folder, line+"--merge --json")), &result); err != nil {
		t.Fatal(err)
	}
	best := result.Models[0]
	for _, m := range result.Models {
		if dim := map[string]int{"dkvmn": 8, "dkvmn:dim=4": 4}[m.Model]; m.Config.Dim != dim || m.Config.Epochs != 1 ||
			len(m.Folds) != 5 || !(m.Test.AUC <= best.Test.AUC) {
			t.Errorf("got %+v", m)
		}
	}
	for _, format := range []string{"text", "Markdown", "latex"} {
		if out := studyOutput(t, folder, line+"--table "+format); !strings.Contains(out,
			fmt.Sprintf("%.4f ", best.Test.AUC)) || !strings.Contains(out, "protocol answers") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
	if page, err := os.ReadFile(filepath.Join(folder, comparisonPage)); err != nil ||
		!strings.Contains(string(page), ">dkvmn:dim=4</text>") {
		t.Errorf("the page has no curve for a model: %v", err)
	}
	rows, err := csv.NewReader(strings.NewReader(studyOutput(t, folder, line+"--table csv"))).ReadAll()
	if err != nil || len(rows) != 3 ||
		!slices.Equal(rows[1][:4], []string{result.Best, "answers", "5", fmt.Sprintf("%.6f", best.Test.AUC)}) {
		t.Errorf("csv: %v, %v", rows, err)
	}
	if out := studyOutput(t, folder, line+"--fold 3 --merge"); !strings.Contains(out,
		fmt.Sprintf("%.4f ", best.Folds[2].Test.AUC)) || strings.Contains(out, "±") {
		t.Errorf("fold 3:\n%s", out)
	}
}

func TestCompareTrainsAllAlikeUnlessTold(t *testing.T) {
	const line, note = "compare --dim 4 --epochs 1 --fold 1 --models ", "differ in their ensemble"
	folder := t.TempDir()
	if out := studyOutput(t, folder, line+"dkvmn,cldkt-plus"); strings.Count(out, "ensemble of 2 + refit\n") != 2 ||
		strings.Contains(out, note) {
		t.Error(out)
	}
	if out := studyOutput(t, folder, line+"dkvmn,dkvmn:members=1:refit=0"); !strings.Contains(out,
		"ensemble of 2 + refit") || !strings.Contains(out, "one network") || !strings.Contains(out, note) {
		t.Error(out)
	}
	if out := studyOutput(t, folder, line+"dkvmn,cldkt-plus --members 1 --refit 0"); strings.Count(out,
		"one network\n") != 2 || strings.Contains(out, note) {
		t.Error(out)
	}
}

func TestCompareStatesItsVerdictEverywhere(t *testing.T) {
	const line, verdict = "compare --fold 1 --seeds 2 --tune 2 --ahead 10 --models " +
		"bkt,logistic ", "and is clearly ahead of bkt."
	folder := t.TempDir()
	for _, format := range []string{"", "--table markdown", "--table latex", "--table csv", "--json"} {
		if out := studyOutput(t, folder, line+format); !strings.Contains(out, verdict) ||
			!strings.Contains(out, "accumulative") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
	if !strings.Contains(fileText(t, filepath.Join(folder, comparisonPage)), verdict) {
		t.Error("the page has no verdict")
	}
}

func TestTrainRepeatsTheSweepsWinner(t *testing.T) {
	space := filepath.Join(t.TempDir(), "space.yaml")
	if err := os.WriteFile(space, []byte("dim: [4, 8]\nepochs: 50\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(space))
	out := studyOutput(t, "study",
		"sweep --model dkvmn --space space.yaml --rate 0.001..0.03 --epochs 2 --trials 3 --members 2 --refit 1")
	_, flags, _ := strings.Cut(out, ": --model")
	flags, _, _ = strings.Cut(flags, "\n")
	var trained struct{ Test struct{ AUC float64 } }
	if err := json.Unmarshal([]byte(studyOutput(t, "trained", "train --json --model"+flags)), &trained); err != nil {
		t.Fatal(err)
	}
	if want := fmt.Sprintf("test AUC on fold 1 is %.4f", trained.Test.AUC); !strings.Contains(out, want) ||
		!strings.Contains(flags, "--epochs 2") {
		t.Errorf("want %q in:\n%s", want, out)
	}
}

func TestStudiesRefuseBadFlags(t *testing.T) {
	for line, want := range map[string]string{
		"compare --models cldkt,nope":           `no model "nope"`,
		"compare --models cldkt,CLDKT":          "listed twice",
		"compare --models ,":                    "at least one model",
		"compare --models cldkt:dim":            "NAME:SETTING=NUMBER",
		"compare --models cldkt:dim=0":          "dim must be",
		"compare --seeds 0":                     "--seeds must be",
		"compare --tune -1":                     "--tune must be",
		"compare --ahead 1.5":                   "--ahead must be",
		"compare --cut 0.5":                     "goes with --split time",
		"compare --split time --cut soon":       "--cut takes",
		"compare --seed 2147483647 --seeds 2":   "seed must be",
		"compare --table html":                  "--table must be",
		"compare --table csv --json":            "not both",
		"compare --shard 5/4":                   "a shard is I/N",
		"compare --shard 1/4 --merge":           "does not go with",
		"sweep --trials 0":                      "--trials must be",
		"sweep --members 1,3":                   "cannot be swept",
		"sweep --dim 8,x":                       "dim must be",
		"sweep --space absent.yaml":             "absent.yaml",
		"sweep --rate 900,1000 --model cldkt-l": "every trial diverged",
	} {
		if _, err := runStudy(t, t.TempDir(), line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

// The manifests' command lines run here as the pods would run them, but on the demo and made small.
func TestKubernetesExample(t *testing.T) {
	read := func(name string) (line string, completions int) {
		var job struct {
			Spec struct {
				Completions int
				Template    struct {
					Spec struct{ Containers []struct{ Args []string } }
				}
			}
		}
		text, err := os.ReadFile(filepath.Join("..", "..", "deploy", "kubernetes", name))
		if err == nil {
			err = yaml.Unmarshal(text, &job)
		}
		if err != nil {
			t.Fatal(err)
		}
		line = strings.Join(job.Spec.Template.Spec.Containers[0].Args, " ")
		return strings.Replace(line, "/shared/log.csv", "", 1) + " --trials 9 --epochs 1 --model dkvmn --dim 4",
			job.Spec.Completions
	}
	folder := t.TempDir()
	shard, completions := read("shards.yaml")
	for index := range completions {
		studyOutput(t, folder, strings.Replace(shard, "$(SHARD)", fmt.Sprint(index), 1))
	}
	merge, _ := read("merge.yaml")
	if out := studyOutput(t, folder, merge); strings.Count(out, "finished") != 9 {
		t.Error(out)
	}
}
