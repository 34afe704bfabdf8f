package encode

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/internal/tensorfile"
)

// Difficulties gives each question how easy other learners found its skills and its item.
var Difficulties = StageKind{"difficulties", features.Forgetting + 1, func(p *Pipeline) Stage {
	d := &difficulties{skills: len(p.Skills.Names) + 1, items: len(p.Items.Names)}
	d.all = features.NewDifficulties(0, d.skills, d.items)
	return d
}}

// heldOutGroups is how many groups the training learners are dealt into. Each group's features use
// the difficulties that the other groups give, so the network learns to trust them as far as they hold
// for a learner who had no part in them.
const heldOutGroups = 10

// newtonSteps is how often each kind of effect is re-estimated.
const newtonSteps = 2

type difficulties struct {
	skills, items int
	all           *features.Difficulties
}

func (d *difficulties) prime(prior *features.Prior, skills []int32, item int32) {
	d.all.Look(skills, item, prior)
}

func (d *difficulties) fetch(items []int32) { d.all.Fetch(items) }

func (d *difficulties) fit(f *fitting) {
	counts := [2]float64{1, 1}
	for _, answer := range f.log.RowsOf(f.learners) {
		counts[f.log.Outcome[answer]]++
	}
	mean := math.Log(counts[data.Right] / counts[data.Wrong])
	d.all = features.NewDifficulties(mean, d.skills, d.items)

	groups, shares := deal(f.learners, heldOutGroups), make([]*features.Difficulties, heldOutGroups)
	for g := range shares {
		shares[g] = features.NewDifficulties(mean, d.skills, d.items)
	}
	// A step tallies one kind of effect again, and adds the groups' shares up.
	step := func(kind func(*features.Difficulties) []float32, tally func(*Encoder, []int32, *features.Difficulties)) {
		parallel.Do(len(groups), func(g int) {
			clear(kind(shares[g]))
			tally(f.Encoder, groups[g], shares[g])
		})
		total := kind(d.all)
		clear(total)
		for _, share := range shares {
			blas32.Axpy(1, vector(kind(share)), vector(total))
		}
	}
	for range newtonSteps {
		step((*features.Difficulties).Skills, d.tallySkills)
	}
	for i := 0; i < newtonSteps && d.items > 0; i++ {
		step((*features.Difficulties).Items, d.tallyItems)
	}
	// Subtracting leaves only rounding of a group's own answers, far below a feature's unit.
	for g, others := range shares {
		for i, total := range d.all.Tallies {
			others.Tallies[i] = total - others.Tallies[i]
		}
		f.holdOut(groups[g], &difficulties{all: others})
	}
}

func vector(values []float32) blas32.Vector {
	return blas32.Vector{N: len(values), Inc: 1, Data: values}
}

func (d *difficulties) tallySkills(e *Encoder, learners []int32, share *features.Difficulties) {
	// An answer's evidence depends only on its skill and its outcome.
	counts := make([][2]int32, d.skills)
	for _, answer := range e.log.RowsOf(learners) {
		for _, skill := range e.skillsOf(e.asked(answer)) {
			counts[skill][e.log.Outcome[answer]]++
		}
	}
	for skill := range int32(d.skills) {
		logit := d.all.Ease([]int32{skill})
		for outcome, count := range counts[skill] {
			var one features.Tally
			one.Observe(logit-d.all.Mean, logit, data.Outcome(outcome) == data.Right)
			share.Skill(skill).Add(features.Tally{float32(count) * one[0], float32(count) * one[1]})
		}
	}
}

// tallyItems allows for who met each item: an item that only strong learners reach is not easy.
func (d *difficulties) tallyItems(e *Encoder, learners []int32, share *features.Difficulties) {
	route := route{kinds: features.Estimates, primers: []primer{d}}
	e.walk(learners, route, func(w *walker, answer int, a asked) {
		item, q := e.itemOf(a), &w.question
		context := w.ledger.Context(q)
		expected := w.record(answer)
		if item >= 0 {
			effect := q.Prior.Logit(context) - q.Prior.Skill
			share.Item(item, context).ObserveChance(effect, expected, e.log.Outcome[answer] == data.Right)
		}
	})
}

func (d *difficulties) stored() tensorfile.Contents {
	return tensorfile.Contents{
		Records: map[string]any{"mean_logit": &d.all.Mean},
		Matrices: map[string]tensorfile.Matrix{
			"difficulties": {Rows: len(d.all.Tallies) / 2, Cols: 2, Values: d.all.Tallies},
		},
	}
}

func (*difficulties) suits(*Pipeline) bool { return true }
