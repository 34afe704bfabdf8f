package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
)

func TestTheTableOfFoldsIsTheCleanedLogWithItsFolds(t *testing.T) {
	t.Chdir(t.TempDir())
	putFile(t, "log.csv", sim.Style{RowPerSkill: true}.CSV(sim.Class{Learners: 20, Answers: 30, Skills: 5, Items: 20,
		Untidy: true}))
	stdoutOf(t, "folds", "log.csv", "--seed", "7", "--out", "folds.parquet")
	original, err := data.Read([]string{"log.csv"}, data.Options{})
	succeed(t, err)
	again, err := data.Read([]string{"folds.parquet"}, data.Options{})
	succeed(t, err)
	unsplit, err := data.Read([]string{"folds.parquet"}, data.Options{Columns: map[string]string{"fold": "none"}})
	succeed(t, err)
	if unsplit.Summary.Checksum != original.Summary.Checksum || again.Summary.Rows != original.Len() ||
		original.Summary.Rows == original.Len() {
		t.Errorf("read back:\n%s", again.Summary.Long())
	}
	for fold := 1; fold <= data.Folds; fold++ {
		want, _ := original.FoldSplit(fold, 7)
		if got, err := again.FoldSplit(fold, 1); err != nil || !reflect.DeepEqual([][]int32{got.Valid, got.Test},
			[][]int32{want.Valid, want.Test}) {
			t.Errorf("fold %d is %+v, and was %+v", fold, got, want)
		}
	}
}

// pyKTSteps lists what pyKT would predict in a file, as "fold learner position outcome", by its rules for masks.
func pyKTSteps(t *testing.T, path string, concepts int) (steps []string) {
	rows := csvRows(t, fileText(t, path))
	for _, row := range rows[1:] {
		lists := map[string][]string{"positions": make([]string, 200)}
		for i, name := range rows[0][2:] {
			lists[name] = strings.Split(row[2+i], ",")
			if len(lists[name]) != 200 {
				t.Fatalf("%s: %s has %d steps", path, name, len(lists[name]))
			}
		}
		for step, mask := range lists["selectmasks"] {
			if concept, err := strconv.Atoi(lists["concepts"][step]); err != nil || concept >= concepts {
				t.Fatalf("%s: concept %s of %d", path, lists["concepts"][step], concepts)
			}
			if step > 0 && mask != "-1" {
				steps = append(steps,
					strings.Join([]string{row[0], row[1], lists["positions"][step], lists["responses"][step]}, " "))
			}
		}
	}
	return steps
}

func TestPyKTsFilesHoldTheSameFolds(t *testing.T) {
	besideUntidyLog(t)
	for folder, split := range map[string]string{"a": "--fold 2", "b": "--fold 2 --split time --cut 0.5"} {
		stdoutOf(t, strings.Fields("folds log.csv --out folds.csv --pykt "+folder+" "+split)...)
		var configs map[string]map[string]any
		succeed(t, json.Unmarshal([]byte(fileText(t, folder+"/data_config.json")), &configs))
		config := configs[folder+"_fold2"]
		path := func(key string) string { return filepath.Join(fmt.Sprint(config["dpath"]), fmt.Sprint(config[key])) }

		var tested []string
		answers, fitted := csvRows(t, fileText(t, "folds.csv")), map[string]int{}
		for _, a := range answers[1:] {
			position, _ := strconv.Atoi(a[1])
			if role, correct := a[len(a)-1], a[len(a)-2]; role == "test" && position > 1 {
				tested = append(tested, strings.Join([]string{"-1", a[0], a[1], correct}, " "))
			} else if role != "test" && position%200 != 1 {
				fitted[strings.Join([]string{map[string]string{"valid": "0", "train": "1"}[role], a[0], "", correct},
					" ")]++
			}
		}
		concepts, got := int(config["num_c"].(float64)), map[string]int{}
		if got := pyKTSteps(t, path("test_window_file"), concepts); !slices.Equal(got, tested) ||
			!strings.Contains(strings.Join(got, ","), " 201 ") {
			t.Errorf("%s: the test windows cover %d answers of %d", split, len(got), len(tested))
		}
		for _, step := range pyKTSteps(t, path("train_valid_file"), concepts) {
			got[step]++
		}
		if !maps.Equal(got, fitted) {
			t.Errorf("%s: pyKT would fit %v, not %v", split, got, fitted)
		}
		if !strings.Contains(fileText(t, path("test_file_quelevel")), "0_1") {
			t.Errorf("%s: no question has two concepts", split)
		}
		expectRefusal(t, "is not empty", "folds", "log.csv", "--pykt", folder)
	}
	expectRefusal(t, "is not empty", "folds", "log.csv", "--pykt=")
}
