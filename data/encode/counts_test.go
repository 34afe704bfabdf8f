package encode

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

var usualRecipe = Recipe{features.All, append(UsualStages(features.All), Neighbours)}

// spelledOut is all that a back end can read of each row.
func spelledOut(in *ops.Inputs) (rows []string) {
	for row, outcome := range in.Outcomes {
		text := fmt.Sprint(outcome)
		for _, c := range in.Columns {
			text += fmt.Sprint(c.IDs(row))
		}
		for _, f := range in.Features {
			text += fmt.Sprint(" ", f.At(row))
		}
		rows = append(rows, text)
	}
	return rows
}

func fit(t *testing.T, source Source, learners []int32) (*Encoder, []*Part) {
	t.Helper()
	p, err := New(usualRecipe, source.Log, learners, 1)
	if err != nil {
		t.Fatal(err)
	}
	e, parts, err := p.Fit(source, learners)
	if err != nil {
		t.Fatal(err)
	}
	return e, parts
}

func TestFoldsThatShareCountsGetTheRowsThatTheyWouldAlone(t *testing.T) {
	tidy := sim.Class{Learners: 12, Answers: 30, Ragged: true, Skills: 5, Items: 20}
	untidy := tidy
	untidy.Untidy = true
	shared := 0
	for _, text := range []string{tidy.CSV(), untidy.CSV(), lentSkills()} {
		log := read(t, text)
		counts, rng := NewSharedCounts(log), rand.New(rand.NewPCG(1, 2))
		for range 4 {
			learners := log.Everyone()
			rng.Shuffle(len(learners), func(i, j int) { learners[i], learners[j] = learners[j], learners[i] })
			// So few learners leave the others' features far outside the ranges.
			training, others := learners[:3], learners[3:]
			all := func(source Source) []string {
				e, parts := fit(t, source, training)
				skills, ranges := e.SkillRows(training)
				if parts[0].Rows().places != nil {
					shared++
				}
				return slices.Concat(spelledOut(&parts[0].Rows().Inputs), spelledOut(&e.Encode(others).Inputs),
					spelledOut(skills), []string{fmt.Sprint(ranges)})
			}
			if got, want := all(Source{Log: log, Counts: counts}), all(Source{Log: log}); !slices.Equal(got, want) {
				t.Fatalf("training on %v gave other rows with shared counts", training)
			}
		}
	}
	if shared < 4 {
		t.Errorf("only %d folds shared their counts", shared)
	}
}

// lentSkills is a log whose items each have one skill or another, depending on the learner, and at times none.
func lentSkills() string {
	var text strings.Builder
	text.WriteString("user_id,item_id,skill_id,correct\n")
	for answer := range 240 {
		skill := fmt.Sprint("s", (answer/20+answer)%3)
		if answer%7 == 0 {
			skill = ""
		}
		fmt.Fprintf(&text, "u%d,q%d,%s,%d\n", answer/20, answer%4, skill, answer*answer/3%2)
	}
	return text.String()
}

func TestAFittedPartHasTheRowsOfAFreshEncoding(t *testing.T) {
	log := read(t, sim.Class{Learners: 12, Answers: 30, Skills: 5, Items: 20, Untidy: true}.CSV())
	e, parts := fit(t, Source{Log: log}, log.Everyone())
	if !slices.Equal(spelledOut(&parts[0].Rows().Inputs), spelledOut(&e.Encode(parts[0].Learners).Inputs)) {
		t.Error("the rows that the stages were fitted on differ")
	}
}

func TestPartsAreKeptAsFarAsMemoryAllows(t *testing.T) {
	defer func(usual int) { PartAnswers = usual }(PartAnswers)
	PartAnswers = 100
	log := read(t, sim.Class{Learners: 40, Answers: 10, Skills: 5, Items: 20}.CSV())
	for room := range 5 {
		left := room
		roomy := func() bool {
			left--
			return left >= 0
		}
		_, parts := fit(t, Source{Log: log, Roomy: roomy}, log.Everyone())
		kept, learners := 0, []int32{}
		for _, part := range parts {
			first, second := part.Rows(), part.Rows()
			if first == second {
				kept++
			}
			if !slices.Equal(spelledOut(&first.Inputs), spelledOut(&second.Inputs)) {
				t.Error("a part changed")
			}
			learners = append(learners, part.Learners...)
		}
		slices.Sort(learners)
		if len(parts) != 4 || kept != room || !slices.Equal(learners, log.Everyone()) {
			t.Errorf("with room for %d, %d of %d parts are kept, of the learners %v", room, kept, len(parts), learners)
		}
	}
}
