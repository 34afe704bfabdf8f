package model

import (
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// heldOutGroups is how many groups the training learners are dealt into. Each group's features use
// the difficulties that the other groups give, so the network learns to trust them as far as they hold
// for a learner who had no part in them.
const heldOutGroups = 10

// newtonSteps is how often the item effects and the abilities behind them are re-estimated.
const newtonSteps = 2

// fit estimates the model's Difficulties from the training learners, and encodes the whole log.
func (m *Model) fit(log *data.Log, training []int32) (*ops.Inputs, error) {
	if !m.usesDifficulties() {
		return m.Encode(log)
	}
	e, err := m.newEncoder(log)
	if err != nil {
		return nil, err
	}
	groups := make([][]int32, heldOutGroups)
	for i, learner := range training {
		groups[i%len(groups)] = append(groups[i%len(groups)], learner)
	}
	shares := e.estimate(groups)
	for g, group := range groups {
		others := e.blankDifficulties()
		for other, share := range shares {
			if other != g {
				others.Add(share)
			}
		}
		e.describe(group, others)
	}
	trains := make([]bool, len(log.Learners))
	for _, learner := range training {
		trains[learner] = true
	}
	e.describe(slices.DeleteFunc(everyone(log), func(learner int32) bool { return trains[learner] }), &m.Difficulties)
	return e.in, nil
}

func (e *encoder) blankDifficulties() *features.Difficulties {
	return &features.Difficulties{Mean: e.Difficulties.Mean,
		Skills: make([]features.Tally, len(e.Skills.Names)+1), Items: make([]features.Tally, len(e.Items.Names))}
}

// estimate sets the model's Difficulties, and returns each group's share of them.
func (e *encoder) estimate(groups [][]int32) []*features.Difficulties {
	counts := [2]float64{1, 1}
	for answer := range answersOf(e.log, slices.Concat(groups...)) {
		counts[e.log.Outcome[answer]]++
	}
	e.Difficulties.Mean = math.Log(counts[data.Right] / counts[data.Wrong])
	e.Difficulties = *e.blankDifficulties()
	shares := make([]*features.Difficulties, len(groups))
	for g := range shares {
		shares[g] = e.blankDifficulties()
	}
	combine := func() {
		e.Difficulties = *e.blankDifficulties()
		for _, share := range shares {
			e.Difficulties.Add(share)
		}
	}
	for range newtonSteps {
		inParallel(len(groups), func(g int) { e.tallySkills(groups[g], shares[g].Skills) })
		combine()
	}
	for step := 0; step < newtonSteps && len(e.Items.Names) > 0; step++ {
		inParallel(len(groups), func(g int) { e.tallyItems(groups[g], shares[g].Items) })
		combine()
	}
	return shares
}

func (e *encoder) tallySkills(learners []int32, tallies []features.Tally) {
	clear(tallies)
	for answer := range answersOf(e.log, learners) {
		skills, _ := e.ids(answer)
		for i, skill := range skills {
			logit := e.Difficulties.Prior(skills[i:i+1], -1).Logit
			tallies[skill].Add(features.Evidence(logit-e.Difficulties.Mean, logit, e.log.Outcome[answer] == data.Right))
		}
	}
}

// tallyItems allows for who met each item: an item that only strong learners reach is not easy.
func (e *encoder) tallyItems(learners []int32, tallies []features.Tally) {
	clear(tallies)
	e.walk(learners, &e.Difficulties, func(answer int, history *features.History, q *features.Question) {
		if _, item := e.ids(answer); item >= 0 {
			tallies[item].Add(features.Evidence(q.Prior.Item, q.Prior.Logit+history.Ability(q), e.log.Outcome[answer] == data.Right))
		}
	})
}
