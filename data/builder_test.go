package data

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
)

func TestALogBuiltInMemoryIsTheFile(t *testing.T) {
	for seed := range uint64(10) {
		class := sim.Class{Seed: seed, Learners: 6, Answers: 30, Skills: 4, Items: 12, Untidy: true}
		style := sim.Style{RowPerSkill: true}
		if seed%2 == 1 {
			style.Time = sim.NoTime
		}
		b, _ := NewBuilder(Options{})
		for a := range class.All() {
			row := Answer{Question{Item: fmt.Sprint(" q", a.Item)}, a.Right}
			if style.Time == nil {
				row.Time = time.Unix(a.Time, 0)
			}
			for i := range max(len(a.Skills), 1) {
				if len(a.Skills) > 0 {
					row.Skills = []string{fmt.Sprint("s", a.Skills[i], " ")}
				}
				if err := b.Add(fmt.Sprint("u", a.Learner), row); err != nil {
					t.Fatal(err)
				}
			}
		}
		built, err := b.Log()
		if err != nil {
			t.Fatal(err)
		}
		checkShape(t, built)
		file := mustRead(t, style.CSV(class), Options{})
		wantHistories(t, built, histories(file))
		if built.Summary.Checksum != file.Summary.Checksum || said(built.Summary) != said(file.Summary) {
			t.Errorf("built %+v, read %+v", built.Summary, file.Summary)
		}
	}
}

func TestABuilderRefusesWhatCannotBeALog(t *testing.T) {
	_, err := NewBuilder(Options{Protocol: "rows"})
	wantError(t, err, "answers, paper")
	b, _ := NewBuilder(Options{})
	_, err = b.Log()
	wantError(t, err, "no answers")
	wantError(t, b.Add("ann", Answer{}), "start another")

	b, _ = NewBuilder(Options{})
	wantError(t, b.Add(" ", Answer{}), "learner's id")
	wantError(t, b.Add("bob",
		Answer{Question: Question{Item: "q", Skills: []string{strings.Repeat("s", MaxIDBytes+1)}}}), "limit")
	if err := b.Add("ann", Answer{Question{Item: "r"}, true}); err != nil {
		t.Fatal(err)
	}
	l, err := b.Log()
	if err != nil {
		t.Fatal(err)
	}
	wantHistories(t, l, "ann: r/r=1")
}
