package data

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
)

// excerpt writes part of each history of a class, from one answer up to another.
func excerpt(style sim.Style, class sim.Class, from, to int, change func(*sim.Answer)) string {
	var text strings.Builder
	steps := map[int]int{}
	_ = style.Write(&text, func(yield func(sim.Answer) bool) { // a builder cannot fail
		for a := range class.All() {
			if steps[a.Learner]++; steps[a.Learner] > from && steps[a.Learner] <= to {
				change(&a)
				yield(a)
			}
		}
	})
	return text.String()
}

func TestFittedAnswersAreRecognisedAndNoOthers(t *testing.T) {
	class, same := sim.Class{Learners: 200, Answers: 120, Skills: 4, Items: 9}, func(*sim.Answer) {}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, style := range []sim.Style{{}, {Time: sim.NoTime}} {
		for _, length := range []int{20, 32, 100} {
			trained := mustRead(t, excerpt(style, class, 0, length, same), Options{})
			seen := SeenFrom(trained.See(trained.Everyone()).Bytes())
			for name, c := range map[string]struct {
				from, to int
				change   func(*sim.Answer)
				want     int
			}{
				"the same":                  {0, length, same, length},
				"grown longer":              {0, length + 20, same, length},
				"cut short":                 {0, length - 3, same, length - 3},
				"cut very short":            {0, 5, same, 5},
				"only what followed":        {length, length + 20, same, 0},
				"its end and what followed": {max(length-40, 0), length + 9, same, min(length, 40)},
				"other ids":                 {0, length, func(a *sim.Answer) { a.Learner++ }, 0},
				"another school, with the same ids, questions and times": {0, length, func(a *sim.Answer) { a.Right = rng.IntN(2) == 0 }, 0},
			} {
				log := mustRead(t, excerpt(style, class, c.from, c.to, c.change), Options{Trained: &trained.Summary})
				if got := seen.In(log, log.Everyone(), &trained.Summary); slices.Min(got) != c.want || slices.Max(got) != c.want {
					t.Errorf("%s, of %d answers: %d to %d were seen, want %d", name, length, slices.Min(got), slices.Max(got), c.want)
				}
			}
		}
	}
}
