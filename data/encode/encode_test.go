package encode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
)

func TestOnlyItemsCommonInTrainingGetEmbeddings(t *testing.T) {
	text := "user_id,item_id,skill_id,correct\n" + strings.Repeat("ann,rare,s,0\n", commonAnswers-1) +
		strings.Repeat("ann,common,s,1\n", commonAnswers) + "bob,rare,s,1\nbob,unseen,s,1\nbob,common,s,0\n"
	bob := fitted(t, Recipe{}, read(t, text), []int32{0}).Encode([]int32{1})
	if items, common := bob.Columns[ItemColumn].Keys, bob.Columns[CommonItemColumn].Keys; !slices.Equal(items,
		[]int32{1, -1, 0}) || !slices.Equal(common, []int32{-1, -1, 0}) {
		t.Errorf("items %v, of which common %v", items, common)
	}
}

func read(t *testing.T, text string) *data.Log {
	t.Helper()
	log, err := data.ReadFrom("log", strings.NewReader(text), data.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func fitted(t *testing.T, recipe Recipe, log *data.Log, learners []int32) *Encoder {
	t.Helper()
	p, err := New(recipe, log, learners, 1)
	if err != nil {
		t.Fatal(err)
	}
	e, _, err := p.Fit(Source{Log: log}, learners)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestNeighboursJoinOnlyWhatTrainingLearnersMet(t *testing.T) {
	log := read(t, sim.Class{Learners: 8, Answers: 6, Skills: 5, Items: 80, Untidy: true}.CSV())
	training := []int32{0, 1, 2, 3}
	p, met := fitted(t, Recipe{Stages: []StageKind{Neighbours}}, log, training).pipeline, map[[2]string]bool{}
	for _, row := range log.RowsOf(training) {
		for _, skill := range log.Answer(row).Skills {
			met[[2]string{skill, log.Answer(row).Item}] = true
		}
	}
	n := p.stages[0].(*neighbours)
	for skill, name := range p.Skills.Names {
		if items := n.Items[skill]; len(items) == 0 || slices.ContainsFunc(items, func(item int32) bool {
			return !met[[2]string{name, p.Items.Names[item]}]
		}) {
			t.Errorf("skill %s has the items %v", name, items)
		}
	}
	n.Items[0][0] = int32(len(p.Items.Names))
	if n.suits(p) {
		t.Error("a damaged graph passes")
	}
}

// A network must not learn to trust a difficulty that holds the very outcome which it is to predict.
func TestATrainingLearnersDifficultiesOweNothingToTheirOwnAnswers(t *testing.T) {
	text := "user_id,item_id,skill_id,correct\n"
	for learner := range 20 {
		text += fmt.Sprintf("u%d,own%d,s,%d\n", learner, learner, learner%2)
	}
	log := read(t, text)
	training := fitted(t, Recipe{features.All, []StageKind{Difficulties}}, log, log.Everyone())
	later, _ := training.pipeline.Encoder(Source{Log: log})
	for learner := range int32(len(log.Learners)) {
		effect := func(e *Encoder) int16 { return e.Encode([]int32{learner}).Features[features.PriorItem].At(0) }
		if effect(training) != 0 || effect(later) > 0 != (learner%2 == 1) {
			t.Errorf("learner %d's own item has the effect %d in training, and %d later", learner, effect(training),
				effect(later))
		}
	}
}
