package encode

import (
	"math"
	"slices"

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

func (d *difficulties) prime(q *features.Question, skills []int32, item int32) {
	q.Prior = d.all.Prior(skills, item)
}

func (d *difficulties) fit(f *fitting) {
	counts := [2]float64{1, 1}
	for _, answer := range f.log.RowsOf(f.learners) {
		counts[f.log.Outcome[answer]]++
	}
	d.all.Mean = math.Log(counts[data.Right] / counts[data.Wrong])
	d.all = d.sumOf(nil)

	groups, shares := deal(f.learners, heldOutGroups), make([]*features.Difficulties, heldOutGroups)
	for range newtonSteps {
		parallel.Do(len(groups), func(g int) { shares[g] = d.tallySkills(f.Encoder, groups[g]) })
		d.all = d.sumOf(shares)
	}
	for step := 0; step < newtonSteps && d.items > 0; step++ {
		parallel.Do(len(groups), func(g int) { d.tallyItems(f.Encoder, groups[g], shares[g]) })
		d.all = d.sumOf(shares)
	}
	for g, group := range groups {
		f.holdOut(group, &difficulties{all: d.sumOf(slices.Concat(shares[:g], shares[g+1:]))})
	}
}

func (d *difficulties) sumOf(shares []*features.Difficulties) *features.Difficulties {
	total := features.NewDifficulties(d.all.Mean, d.skills, d.items)
	for _, share := range shares {
		total.Add(share)
	}
	return total
}

func (d *difficulties) tallySkills(e *Encoder, learners []int32) *features.Difficulties {
	share := d.sumOf(nil)
	for _, answer := range e.log.RowsOf(learners) {
		skills := e.skillsOf(e.asked(answer))
		for i, skill := range skills {
			logit := d.all.Prior(skills[i:i+1], -1).Skill
			share.Skill(skill).Observe(logit-d.all.Mean, logit, e.log.Outcome[answer] == data.Right)
		}
	}
	return share
}

// tallyItems allows for who met each item: an item that only strong learners reach is not easy.
func (d *difficulties) tallyItems(e *Encoder, learners []int32, share *features.Difficulties) {
	share.ClearItems()
	e.walk(learners, false, func(answer int, a asked, history *features.History, p *posed) {
		item, q := e.itemOf(a), &p.Question
		if d.prime(q, e.skillsOf(a), item); item >= 0 {
			context := history.Context(q)
			logit := q.Prior.Logit(context)
			share.Item(item, context).Observe(logit-q.Prior.Skill, logit+history.Ability(q), e.log.Outcome[answer] == data.Right)
		}
	})
}

func (d *difficulties) stored() tensorfile.Contents {
	return tensorfile.Contents{
		Records:  map[string]any{"mean_logit": &d.all.Mean},
		Matrices: map[string]tensorfile.Matrix{"difficulties": {Rows: len(d.all.Tallies) / 2, Cols: 2, Values: d.all.Tallies}},
	}
}

func (*difficulties) suits(*Pipeline) bool { return true }
