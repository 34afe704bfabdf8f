package assess_test

import (
	"flag"
	"math"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"

	"cldkt-gpu/assess"
	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train/traintest"
)

var numbered = sim.Style{Name: sim.Numbers}

func contentOf(t *testing.T, m *model.Model, class sim.Class) *assess.Content {
	return must(assess.ContentOf(m, cpu.New(1), traintest.Read(t, numbered.CSV(class), data.Answers)))
}

func TestItemsHaveTheirTrueDifficultyAndOnlyFittedAnswers(t *testing.T) {
	class := sim.Class{Learners: 300, Answers: 60, Skills: 6, Items: 120}
	log := traintest.Read(t, numbered.CSV(class), data.Answers)
	content := contentOf(t, traintest.Train(t, "logistic", log, 1), class)
	split, want := must(log.FoldSplit(1, 1)), make([]assess.Support, len(log.Items))
	met := map[[2]int32]bool{}
	for learner, row := range log.RowsOf(append(split.Train, split.Valid...)) {
		s := &want[log.Item[row]]
		s.Answers, s.Right = s.Answers+1, s.Right+int(log.Outcome[row])
		if !met[[2]int32{learner, log.Item[row]}] {
			s.Learners, met[[2]int32{learner, log.Item[row]}] = s.Learners+1, true
		}
	}
	var truth, learned []float64
	for item, got := range content.Items {
		if w := want[item]; got.Answers != w.Answers || got.Right != w.Right || got.Learners != w.Learners {
			t.Errorf("item %d has %+v, not %+v", item, got, w)
		}
		truth = append(truth, sim.Difficulty(must(strconv.Atoi(log.Items[item]))))
		learned = append(learned, got.Difficulty)
	}
	if r := stat.Correlation(truth, learned, nil); !(r > 0.95) {
		t.Errorf("difficulties correlate with the truth at %v", r)
	}
}

// trueHalfLives times the fall of each skill's mean truth over three months, about the class's longest gap.
func trueHalfLives(class sim.Class) (days []float64) {
	truths, last := map[int]func(int, int64) float64{}, make([]map[int]int64, class.Skills)
	for skill := range last {
		last[skill] = map[int]int64{}
	}
	for a := range class.All() {
		last[a.Skills[0]][a.Learner] = a.Time
		if truths[a.Learner] == nil {
			truths[a.Learner] = class.Truth(a.Learner)
		}
	}
	for skill := range last {
		after := func(days float64) (sum float64) {
			for learner, at := range last[skill] {
				sum += truths[learner](skill, at+int64(days*86400))
			}
			return sum
		}
		half, wait := (after(0)+after(90))/2, 0.1
		for ; after(wait) > half; wait *= 1.05 {
		}
		days = append(days, wait)
	}
	return days
}

var fullClasses = flag.Bool("full-classes", false, "use 1,500 learners, for the figures in docs/content.md")

func TestHalfLivesFollowTheTruth(t *testing.T) {
	class := sim.Class{Kind: sim.Forgetting, Learners: 600, Answers: 100, Skills: 12, Items: 120}
	if *fullClasses {
		class.Learners = 1500
	}
	m := traintest.OfClass(t, class, numbered)
	fitted, truth, learned := contentOf(t, m, class).Fitted, trueHalfLives(class), make([]float64, class.Skills)
	for skill, f := range must(assess.Fadings(m, fitted)) {
		learned[must(strconv.Atoi(fitted.Skills[skill]))] = f.HalfLife.Hours() / 24
	}
	r, ratio := stat.Correlation(truth, learned, nil), stat.Mean(learned, nil)/stat.Mean(truth, nil)
	t.Logf("correlation %.2f, ratio %.2f", r, ratio)
	if !(r > 0.7 && math.Abs(math.Log2(ratio)) < 1) {
		t.Errorf("half-lives %.1f, and the truth %.1f", learned, truth)
	}
}
