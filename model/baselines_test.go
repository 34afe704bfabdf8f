package model_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// twoKinds writes each learner's rows. Learners are strong or weak, which only their earlier answers
// reveal. Skill sets have one to five skills, and each learner has an item of their own.
func twoKinds(learners int) (histories []string) {
	rng := rand.New(rand.NewPCG(1, 2))
	sets := []string{"a", "b", "c;a", "d;b;e", "e;d;c;b;a", ""}
	for learner := range learners {
		var rows strings.Builder
		for step := range 10 + rng.IntN(30) {
			set, correct := rng.IntN(len(sets)), learner%2
			item := fmt.Sprint("q", set, rng.IntN(3))
			if step == 0 {
				set, item = 0, fmt.Sprint("own", learner)
			}
			if rng.IntN(10) == 0 {
				correct = 1 - correct
			}
			fmt.Fprintf(&rows, "u%d,%s,%s,%d\n", learner, item, sets[set], correct)
		}
		histories = append(histories, rows.String())
	}
	return histories
}

func (b baseline) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

type baseline struct{ *testing.T }

// read takes the second column as items if it is named item_id.
func (b baseline) read(second string, histories []string) *data.Log {
	text := "user_id," + second + ",skill_id,correct\n" + strings.Join(histories, "")
	log, err := data.ReadFrom("log.csv", strings.NewReader(text), data.Options{})
	b.check(err)
	return log
}

func (b baseline) train(name string, log *data.Log, settings map[string]float64) (*train.Result, data.Split) {
	split, err := log.FoldSplit(1, 1)
	b.check(err)
	config, err := model.Configure(name, model.SizeOf(log), settings)
	b.check(err)
	result, err := train.Run(b.Context(), train.Job{Log: log, Split: split, Config: config, Backend: cpu.New(1)})
	b.check(err)
	return result, split
}

func (b baseline) reload(m *model.Model) (*model.Model, error) {
	path := filepath.Join(b.TempDir(), model.FileName)
	b.check(m.Save(path))
	return model.Load(path)
}

func TestBaselinesLearnFromHistoryAndReload(t *testing.T) {
	for _, name := range []string{"dkt", "dkt-forget", "akt", "gikt"} {
		for second, dim := range map[string]float64{"item_id": 16, "note": 9} {
			t.Run(name+"/"+second, func(t *testing.T) {
				b := baseline{t}
				log := b.read(second, twoKinds(100))
				result, split := b.train(name, log, map[string]float64{"dim": dim, "window": 25, "batch": 8, "rate": 0.01, "epochs": 8})
				// One answer in ten goes against its learner's kind, so a fair model stays under 0.93.
				if auc := result.Test.AUC; !(auc > 0.8 && auc < 0.93) {
					t.Errorf("the test AUC is %v", auc)
				}
				loaded, err := b.reload(result.Trained)
				b.check(err)
				scores, err := loaded.Score(cpu.New(2), log, split.Test)
				b.check(err)
				if !slices.Equal(scores, result.TestScores) {
					t.Error("the saved model predicts differently")
				}
			})
		}
	}
}

func TestGIKTGraph(t *testing.T) {
	b, histories := baseline{t}, twoKinds(12)
	log := b.read("item_id", histories)
	result, split := b.train("gikt", log, map[string]float64{"epochs": 2})
	m := result.Trained

	t.Run("joins only what training learners met", func(t *testing.T) {
		met := map[[2]string]bool{}
		for _, learner := range split.Train {
			for answer := log.Start[learner]; answer < log.Start[learner+1]; answer++ {
				for _, skill := range log.SkillsOf(int(answer)) {
					met[[2]string{log.Skills[skill], log.Items[log.Item[answer]]}] = true
				}
			}
		}
		for skill, name := range m.Skills.Names {
			items := m.Neighbours.Items[skill]
			if len(items) == 0 || slices.ContainsFunc(items, func(item int32) bool { return !met[[2]string{name, m.Items.Names[item]}] }) {
				t.Errorf("skill %s has the items %v", name, items)
			}
		}
	})
	t.Run("owes nothing to the rest of a file", func(t *testing.T) {
		b := baseline{t}
		for learner := range histories {
			among, err := m.Score(cpu.New(1), log, []int32{int32(learner)})
			b.check(err)
			alone, err := m.Score(cpu.New(1), b.read("item_id", histories[learner:]), []int32{0})
			b.check(err)
			if !slices.EqualFunc(among, alone, func(a, b float32) bool { return max(a-b, b-a) < 1e-6 }) {
				t.Errorf("learner %d gets %v in one file and %v in another", learner, among, alone)
			}
		}
	})
	t.Run("informs a learner's first answer", func(t *testing.T) {
		if result.TestScores[0] == 0.5 {
			t.Error("it gets even odds")
		}
	})
	t.Run("is refused when damaged", func(t *testing.T) {
		m.Neighbours.Items[0][0] = int32(len(m.Items.Names))
		if _, err := (baseline{t}).reload(m); err == nil || !strings.Contains(err.Error(), "graph") {
			t.Errorf("got %v", err)
		}
	})
}
