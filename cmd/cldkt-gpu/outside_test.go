package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/metrics"
)

// besideUntidyLog has ids that tables must guard or quote, several skills on some answers, and histories longer than
// pyKT's window.
func besideUntidyLog(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "log.csv", sim.Style{Name: func(kind string, number int) string {
		return fmt.Sprint("=", kind, "é ", number)
	}}.CSV(
		sim.Class{Learners: 15, Answers: 170, Ragged: true, Skills: 5, Items: 300, Untidy: true}))
}

const quickCompare = "compare log.csv --device cpu --models logistic --epochs 2 "

type comparedModel struct {
	Model       string
	Test        map[string]any
	Folds       []struct{ Out string }
	Seeds       []float64           `json:"auc_by_seed"`
	AgainstBest *metrics.Difference `json:"against_best"`
}

func compared(t *testing.T, flags string) []comparedModel {
	t.Helper()
	var result struct{ Models []comparedModel }
	succeed(t, json.Unmarshal([]byte(stdoutOf(t, strings.Fields(quickCompare+"--json "+flags)...)), &result))
	return result.Models
}

func expectTwins(t *testing.T, flags string) {
	t.Helper()
	both := compared(t, flags)
	if len(both) != 2 || !reflect.DeepEqual(both[0].Test, both[1].Test) || both[1].AgainstBest.AUC != 0 ||
		!slices.Equal(both[0].Seeds, both[1].Seeds) {
		t.Errorf("%s: %+v", flags, both)
	}
}

func csvRows(t *testing.T, text string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	succeed(t, err)
	return rows
}

func putPredictions(t *testing.T, separator rune, rows [][]string) {
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma = separator
	succeed(t, w.WriteAll(rows))
	putFile(t, "p.csv", text.String())
}

// ownPredictions gives a comparison's own as rows of user_id, position, correct, fold, seed and p.
func ownPredictions(t *testing.T, split, more string) [][]string {
	answers := csvRows(t, stdoutOf(t, strings.Fields("folds log.csv "+split)...))
	all := [][]string{{"user_id", "position", "correct", "fold", "seed", "p"}}
	roles := answers[0][slices.IndexFunc(answers[0], func(name string) bool {
		return strings.HasPrefix(name, "role_")
	}):]
	for i, run := range compared(t, split+" "+more)[0].Folds {
		role := roles[i%len(roles)]
		for row, p := range csvRows(t, stdoutOf(t, "predict", run.Out, "log.csv", "--device", "cpu")) {
			if a := answers[row]; a[slices.Index(answers[0], role)] == "test" {
				all = append(all, []string{a[0], a[1], a[slices.Index(answers[0], "correct")], role[len(role)-1:],
					fmt.Sprint(i / len(roles)), p[len(p)-1]})
			}
		}
	}
	return all
}

func TestOurOwnPredictionsComeBackWithTheSameFigures(t *testing.T) {
	besideUntidyLog(t)
	succeed(t, os.Mkdir("ours", 0o755))
	for i, run := range compared(t, "")[0].Folds {
		stdoutOf(t, "eval", run.Out, "log.csv", "--device", "cpu", "--predictions",
			fmt.Sprint("ours/", i, []string{".csv", ".parquet", ".jsonl", ".tsv.gz", ".csv"}[i]))
	}
	expectTwins(t, "--outside ours")
	expectTwins(t, "--outside ours --skip-first")
	expectTwins(t, "--outside mine=ours/1.parquet --fold 2")

	for split, more := range map[string]string{"--seed 3": "--seeds 2", "--split paper": "",
		"--split time --cut 70%": "--refit 0", "--fold 4": ""} {
		rows := ownPredictions(t, split, more)
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(rows)-1, func(i, j int) { rows[i+1], rows[j+1] = rows[j+1], rows[i+1] })
		slices.SortStableFunc(rows[1:], func(a, b []string) int { return strings.Compare(a[4], b[4]) })
		putPredictions(t, ',', rows)
		expectTwins(t, split+" "+more+" --outside p.csv")
	}
}

func TestOutsidePredictionsAsASpreadsheetSavesThem(t *testing.T) {
	besideUntidyLog(t)
	rows := [][]string{{"My model"}, {}, {"Student ID", " Position", "CORRECT", "", "notes", "Prediction"}}
	for _, row := range ownPredictions(t, "--fold 1", "")[1:] {
		rows = append(rows, []string{row[0], row[1] + ".0", map[string]string{"0": "FALSE", "1": "TRUE"}[row[2]], "",
			"a;b", strings.Replace(row[5], ".", ",", 1)}, []string{"", ""})
	}
	putPredictions(t, ';', rows)
	expectTwins(t, "--fold 1 --outside p.csv")
	if alone := compared(t, "--fold 1 --outside p.csv --models none --out new"); len(alone) != 1 ||
		alone[0].Model != "p" {
		t.Errorf("alone: %+v", alone)
	}
}

func TestOutsidePredictionsMustCoverExactlyTheTestAnswers(t *testing.T) {
	besideUntidyLog(t)
	rows := ownPredictions(t, "--fold 1", "")
	changed := func(column int, cell string) [][]string {
		return slices.Concat(rows[:2], [][]string{slices.Replace(slices.Clone(rows[2]), column, column+1, cell)},
			rows[3:])
	}
	withoutFirsts := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return row[1] == "1" })
	for want, bad := range map[string][][]string{
		"lacks test answers (1), such as position 2": slices.Delete(slices.Clone(rows), 2, 3),
		"p lacks test answers (1)":                   changed(5, "NaN"),
		"predicts some answers again (1)":            append(slices.Clone(rows), rows[1]),
		"are not tested here (1)":                    changed(3, "2"),
		"are not tested here":                        ownPredictions(t, "--fold 1 --seed 2", ""),
		"another outcome or item than the log (1)":   changed(2, map[string]string{"0": "1", "1": "0"}[rows[2][2]]),
		"line 3: the log has no learner":             changed(0, "stranger"),
		"line 3: p must be a probability":            changed(5, "1.7"),
		"counts from 1":                              changed(1, "0"),
		"answers in the log":                         changed(1, "99999"),
		"has only": append([][]string{{"user_id", "correct", "p"}},
			slices.Repeat([][]string{{rows[1][0], "1", "0.5"}}, 5000)...),
		"under seed 1 of 2":    changed(4, "other"),
		"--skip-first":         withoutFirsts,
		"holds no predictions": rows[:1],
		"need the columns":     {{"user_id", "p"}, {"a", "0.5"}},
	} {
		putPredictions(t, ',', bad)
		expectRefusal(t, want, strings.Fields(quickCompare+"--fold 1 --outside p.csv")...)
	}
	putPredictions(t, ',', withoutFirsts)
	expectTwins(t, "--fold 1 --outside p.csv --skip-first")
	for _, name := range []string{"logistic", "+1", ""} {
		expectRefusal(t, "needs a name", strings.Fields(quickCompare+"--outside "+name+"=p.csv")...)
	}
}

func TestTheTableOfFoldsComesBackWithAColumnOfPredictions(t *testing.T) {
	t.Chdir(t.TempDir())
	log := "user_id,skill_id,correct,fold\n"
	for row := range 120 {
		log += fmt.Sprintf("u%d,s1,%d,%d\n", row/10, row*row%7%2, row/10%6) // fold 0 is never tested
	}
	putFile(t, "log.csv", log)
	rows := csvRows(t, stdoutOf(t, "folds", "log.csv"))
	correct := slices.Index(rows[0], "correct")
	for i, row := range rows {
		rows[i] = append(row, "")
		if i == 0 || slices.Contains(row, "test") {
			rows[i][len(row)] = strings.Replace(row[correct], "correct", "p", 1)
		}
	}
	putPredictions(t, '\t', rows)
	if oracle := compared(t, "--outside p.csv --models none")[0].Test; oracle["auc"] != 1.0 ||
		oracle["answers"] != 100.0 {
		t.Errorf("got %v", oracle)
	}
}
