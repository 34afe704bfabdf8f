package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/serve/store"
)

// Each folder of testdata/stored holds the files that one version wrote, and what they gave then.
// None may ever be written again.
var writeStored = flag.String("write-stored", "", "write a new folder of this name in testdata/stored")

// Since 0.2.0, the mastery of a model with no forgetting curve comes from its networks, and not from the regression
// that 0.1.0 had. This is what 0.3.0 gives for the learner of 0.1.0.
var masteryWithNoCurve = []float32{0.6570243, 0.63300246, 0.64421445}

type storedVersion struct {
	// Command began the run in stopped/, whose end is the default model's folder.
	Command []string `json:"command"`
	// Predictions has an entry for each model's folder.
	Predictions map[string][]float32 `json:"predictions"`
	// Learner is what the default model makes of the learner in learner.bin and learners.db.
	Learner []float32 `json:"learner"`
}

func TestStoredFilesOfEveryVersionStillGiveTheSame(t *testing.T) {
	if *writeStored != "" {
		t.Run("write", writeStoredVersion)
	}
	folders, _ := filepath.Glob("testdata/stored/*")
	if len(folders) == 0 {
		t.Fatal("there are no stored files")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			copied := t.TempDir()
			succeed(t, os.CopyFS(copied, os.DirFS(folder)))
			t.Chdir(copied)
			checkStoredVersion(t)
		})
	}
}

func checkStoredVersion(t *testing.T) {
	var want storedVersion
	succeed(t, json.Unmarshal([]byte(fileText(t, "expected.json")), &want))
	// Instruction sets round differently, and an epoch of training widens that.
	const predicting, training = 1e-5, 1e-3
	for name, predictions := range want.Predictions {
		expectSameFigures(t, name, storedPredictions(t, name), predictions, predicting)
	}
	succeed(t, os.CopyFS("plain", os.DirFS("stopped")))
	stdoutOf(t, "train", "log.csv", "--device=cpu", "--out=plain", "--resume")
	expectSameFigures(t, "the checkpoint alone", storedPredictions(t, "plain"),
		want.Predictions[model.Default], training)
	stdoutOf(t, append(want.Command, "--resume")...)
	expectSameFigures(t, "the checkpoint", storedPredictions(t, "stopped"), want.Predictions[model.Default], training)

	m, err := live.Load(model.Default)
	succeed(t, err)
	if !m.Trained().Fitted.IsEmpty() {
		if fitted := printedBy(t, "eval", model.Default, "log.csv", "new.csv").Fitted; fitted != 480 {
			t.Errorf("it knows %d fitted answers in a grown log, and had 480", fitted)
		}
	}
	restored, err := m.Restore([]byte(fileText(t, "learner.bin")))
	succeed(t, err)
	replayed := portrait(learnerInStore(t, m))
	if m.Trained().Curve == nil {
		want.Learner = slices.Concat(masteryWithNoCurve, want.Learner[len(masteryWithNoCurve):])
	}
	expectSameFigures(t, "the saved learner", portrait(restored), want.Learner, predicting)
	expectSameFigures(t, "the store", replayed, want.Learner, predicting)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectSameFigures(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s gives %d figures, and gave %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Errorf("%s gives %v as figure %d, and gave %v", what, got[i], i, want[i])
			return
		}
	}
}

func storedPredictions(t *testing.T, folder string) (predictions []float32) {
	rows, err := csv.NewReader(strings.NewReader(stdoutOf(t, "predict", folder, "new.csv", "--device", "cpu"))).
		ReadAll()
	succeed(t, err)
	for _, row := range rows[1:] {
		p, err := strconv.ParseFloat(row[len(row)-1], 32)
		succeed(t, err)
		predictions = append(predictions, float32(p))
	}
	return predictions
}

func portrait(l *live.Learner) []float32 {
	later := l.Last().Add(24 * time.Hour)
	return append(l.Mastery(later, "s0", "s1", "s2"),
		l.Predict(live.Question{Skills: []string{"s1"}, Item: "q4", Time: later})...)
}

func learnerInStore(t *testing.T, m *live.Model) *live.Learner {
	answers, err := store.Open(t.Context(), "learners.db")
	succeed(t, err)
	history, err := answers.Since("u100", store.Version{})
	succeed(t, errors.Join(err, answers.Close()))
	l := m.NewLearner()
	for _, record := range history.Records {
		succeed(t, l.Observe(record.Answer))
	}
	return l
}

func writeStoredVersion(t *testing.T) {
	folder := filepath.Join("testdata", "stored", *writeStored)
	succeed(t, os.Mkdir(folder, 0o755))
	t.Chdir(folder)
	putFile(t, "log.csv", tinyLog(0, 30))
	putFile(t, "new.csv", tinyLog(100, 1))
	stored := storedVersion{Command: writeStoppedRun(t), Predictions: map[string][]float32{}}
	for _, name := range model.Names() {
		if name != model.Default {
			more := map[string]string{"bkt": " --forget 1", "logistic": " --split time"}[name]
			definition, err := model.Lookup(name)
			succeed(t, err)
			for setting, value := range definition.Among(map[string]float64{"dim": 4, "slots": 2}) {
				more += fmt.Sprintf(" --%s %v", setting, value)
			}
			stdoutOf(t, strings.Fields("train log.csv --device cpu --window 8 --epochs 3 --model "+name+" --out "+
				name+more)...)
		}
		succeed(t, os.Remove(filepath.Join(name, "report.html")))
		stored.Predictions[name] = storedPredictions(t, name)
	}

	m, err := live.Load(model.Default)
	succeed(t, err)
	log, err := data.Read([]string{"new.csv"}, data.Options{})
	succeed(t, err)
	learner := m.Replay(log, 0)
	saved, err := learner.Save()
	succeed(t, err)
	putFile(t, "learner.bin", string(saved))
	stored.Learner = portrait(learner)
	answers, err := store.Open(t.Context(), "learners.db")
	succeed(t, err)
	_, err = answers.Import(t.Context(), log)
	succeed(t, errors.Join(err, answers.Close()))

	text, err := json.Marshal(stored)
	succeed(t, err)
	putFile(t, "expected.json", string(text)+"\n")
}

// writeStoppedRun trains the default model, and leaves a checkpoint one epoch short of it. It returns the command.
func writeStoppedRun(t *testing.T) []string {
	whole, seed := &epochWatcher{onEpoch: func(int) {}}, seedThatLearns(t)
	succeed(t, run(t.Context(), quickRun("--out "+model.Default+seed), io.Discard, whole))
	command := quickRun("--out stopped" + seed)
	interruptAfter(t, whole.epochs-1, command)
	succeed(t, os.Remove(filepath.Join("stopped", model.FileName)))
	return command
}
