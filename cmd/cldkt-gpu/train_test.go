package main

import (
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

var tinyClass = sim.Class{Learners: 30, Answers: 20, Skills: 3, Items: 9}

// tinyLog makes up 20 answers for each of some learners.
func tinyLog(first, learners int) string {
	class := tinyClass
	class.First, class.Learners = first, learners
	return class.CSV()
}

func putFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func fileText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// besideTinyLog moves the test to an empty folder with a log.csv.
func besideTinyLog(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "log.csv", tinyLog(0, 30))
}

// quickRun is a command line that takes every stage of training, in milliseconds. Later flags win.
func quickRun(more string) []string {
	return strings.Fields("train log.csv --device cpu --dim 4 --slots 2 --window 8 --epochs 3 --members 2 --refit 1 " +
		more)
}

func expectFiles(t *testing.T, folder string, want ...string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, err error) error {
		got = append(got, path)
		return err
	})
	if err != nil || !slices.Equal(got[1:], want) {
		t.Errorf("%s holds %v (%v), want %v", folder, got, err, want)
	}
}

type printedRun struct {
	Model, Device, Protocol, Out string
	Epochs, AUC                  float64
	Speed                        float64 `json:"answers_per_second"`
	BestEpoch                    int     `json:"best_epoch"`
	Answers                      int
	Fitted                       int `json:"fitted_answers"`
	Test                         *printedRun
	Folds                        []printedRun
}

func printedBy(t *testing.T, args ...string) (r printedRun) {
	t.Helper()
	if err := json.Unmarshal([]byte(stdoutOf(t, append(args, "--json")...)), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheDemoTrainsIntoANewFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	r := printedBy(t, "train", "--epochs", "2", "--device", "cpu")
	if r.Model != model.Default || r.Device != "cpu" || r.Protocol != "answers" || r.Epochs != 2 ||
		!(r.Speed > 0 && r.Test.AUC > 0.72) {
		t.Errorf("got %+v with test %+v", r, r.Test)
	}
	expectFiles(t, filepath.Join("runs", model.Default+"-1"), model.FileName, "report.html")
}

func TestEvalRepeatsTheTestOfEverySplit(t *testing.T) {
	besideTinyLog(t)
	putFile(t, "held,out.csv", tinyLog(100, 7))
	for split, eval := range map[string]string{
		"--fold 2":               "log.csv --fold 2",
		"--split paper --seed 5": "log.csv --fold 1",
		"--split time":           "log.csv",
		"--split time --fold 3 --cut 60% --columns time=none": "log.csv --fold 3",
		"--protocol paper":    "log.csv --fold 1",
		"--test held,out.csv": "held,out.csv",
	} {
		trained := printedBy(t, quickRun(split)...)
		measured := printedBy(t, strings.Fields("eval "+trained.Out+" "+eval)...)
		if measured.AUC != trained.Test.AUC || measured.Answers != trained.Test.Answers ||
			measured.Protocol != trained.Protocol {
			t.Errorf("%s: train tested %+v and eval gives %+v", split, trained.Test, measured)
		}
	}
}

func TestCrossValidationIsItsFoldsRunAlone(t *testing.T) {
	besideTinyLog(t)
	all := printedBy(t, quickRun("--cv --out all")...)
	var sum float64
	for _, fold := range all.Folds {
		sum += fold.Test.AUC
	}
	if gap := sum/5 - all.Test.AUC; len(all.Folds) != 5 || all.Test.Answers != 600 || !(gap*gap < 1e-20) {
		t.Errorf("got %+v with test %+v", all, all.Test)
	}
	text := stdoutOf(t, quickRun("--fold 4 --out one")...)
	if fileText(t, "one/"+model.FileName) != fileText(t, "all/fold4/"+model.FileName) {
		t.Error("fold 4 differs when it runs alone")
	}
	if !strings.Contains(text, "averages 2 networks, refitted") || !strings.Contains(text, "protocol answers") {
		t.Errorf("the result does not say how it was made:\n%s", text)
	}
	expectRefusal(t, "name one, such as "+filepath.Join("all", "fold1"), "eval", "all", "log.csv")
}

func TestARunIsReplacedOnlyWhenAskedAndOnlyByAFinishedOne(t *testing.T) {
	besideTinyLog(t)
	stdoutOf(t, quickRun("--cv --out run")...)
	putFile(t, "run/notes.txt", "mine")
	expectRefusal(t, "already holds a run", quickRun("--out run")...)
	expectRefusal(t, "already holds a run", quickRun("--out run/fold2")...)
	stdoutOf(t, quickRun("--out run --overwrite")...)
	expectFiles(t, "run", model.FileName, "notes.txt", "report.html")

	before := fileText(t, "run/"+model.FileName)
	expectRefusal(t, "already holds a run", quickRun("--out run --cv")...)
	expectRefusal(t, "absent.csv", quickRun("absent.csv --out run --overwrite --cv")...)
	expectRefusal(t, "diverged", quickRun("--out run --overwrite --rate 1000")...)
	expectFiles(t, "run", model.FileName, "notes.txt", "report.html")
	if fileText(t, "run/"+model.FileName) != before {
		t.Error("a failed run changed the model")
	}
}

func TestABadModelFileIsNamedForWhatItIs(t *testing.T) {
	besideTinyLog(t)
	stdoutOf(t, quickRun("--out run")...)
	good := fileText(t, "run/"+model.FileName)
	_, after, _ := strings.Cut(good, `"format_version":"`)
	for want, content := range map[string]string{
		"is cut short":          good[:len(good)/2],
		"not a cldkt-gpu model": tinyLog(0, 1),
		"is damaged":            good[:len(good)-4] + "oops",
		"upgrade cldkt-gpu":     strings.TrimSuffix(good, after) + "9" + after[1:],
	} {
		putFile(t, "run/"+model.FileName, content)
		expectRefusal(t, want, "eval", "run", "log.csv")
		expectRefusal(t, want, quickRun("--out run --resume")...)
	}
}

// Back ends and instruction sets round differently, which moves the figure by about a thousandth.
func TestTheDefaultModelKeepsItsAccuracyOnTheDemo(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains five folds")
	}
	t.Chdir(t.TempDir())
	var r struct{ Test metrics.Metrics }
	succeed(t, json.Unmarshal([]byte(stdoutOf(t, "train", "--cv", "--json", "--device", "cpu")), &r))
	const want = 0.7755
	if !(math.Abs(float64(r.Test.AUC)-want) <= 0.002) {
		t.Errorf("the mean AUC is %v, and was %v", r.Test.AUC, want)
	}
}
