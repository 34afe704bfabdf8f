package model

import (
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
)

// heldOutGroups is how many groups the training learners are dealt into. Each group's features use
// the difficulties that the other groups give, so the network learns to trust them as far as they hold
// for a learner who had no part in them.
const heldOutGroups = 10

// newtonSteps is how often each kind of effect is re-estimated.
const newtonSteps = 2

// masteryAnswers is about how many answers the few weights of the mastery stage are fitted on.
const masteryAnswers = 100_000

// Fit estimates from the training learners all that comes before the networks: the model's
// Difficulties, Range and Mastery. It returns the encoder to train with.
func (m *Model) Fit(log *data.Log, training []int32) (*Encoder, error) {
	e, err := m.newEncoder(log)
	if err != nil || m.definition.Features == 0 {
		return e, err
	}
	m.Difficulties, m.Range, m.Mastery = features.Difficulties{}, Range{}, features.Mastery{}
	if m.usesDifficulties() {
		e.fitDifficulties(training)
	}
	sample := e.Encode(deal(training, len(Parts(log, training)))[0])
	m.Range = rangeOf(sample)
	if m.usesDifficulties() {
		var rows [][]int16
		var right []bool
		for row := 0; row < len(sample.Outcomes); row += 1 + len(sample.Outcomes)/masteryAnswers {
			rows, right = append(rows, sample.Features[row*sample.FeatureWidth:]), append(right, sample.Outcomes[row] == data.Right)
		}
		m.Mastery = features.FitMastery(rows, right)
	}
	return e, nil
}

// deal shares learners out in turn.
func deal(learners []int32, groups int) [][]int32 {
	dealt := make([][]int32, groups)
	for i, learner := range learners {
		dealt[i%groups] = append(dealt[i%groups], learner)
	}
	return dealt
}

func (m *Model) blankDifficulties() *features.Difficulties {
	return features.NewDifficulties(m.Difficulties.Mean, len(m.Skills.Names)+1, len(m.Items.Names))
}

func (m *Model) sumOf(shares []*features.Difficulties) *features.Difficulties {
	total := m.blankDifficulties()
	for _, share := range shares {
		total.Add(share)
	}
	return total
}

func (e *Encoder) fitDifficulties(training []int32) {
	m, groups := e.model, deal(training, heldOutGroups)
	counts := [2]float64{1, 1}
	for answer := range answersOf(e.log, training) {
		counts[e.log.Outcome[answer]]++
	}
	m.Difficulties.Mean = math.Log(counts[data.Right] / counts[data.Wrong])
	m.Difficulties = *m.blankDifficulties()

	shares := make([]*features.Difficulties, len(groups))
	for step := 0; step < newtonSteps; step++ {
		parallel.Do(len(groups), func(g int) { shares[g] = e.tallySkills(groups[g]) })
		m.Difficulties = *m.sumOf(shares)
	}
	for step := 0; step < newtonSteps && len(m.Items.Names) > 0; step++ {
		parallel.Do(len(groups), func(g int) { e.tallyItems(groups[g], shares[g]) })
		m.Difficulties = *m.sumOf(shares)
	}
	for g, group := range groups {
		others := m.sumOf(slices.Concat(shares[:g], shares[g+1:]))
		for _, learner := range group {
			e.heldOut[learner] = others
		}
	}
}

func (e *Encoder) tallySkills(learners []int32) *features.Difficulties {
	share, current := e.model.blankDifficulties(), &e.model.Difficulties
	for answer := range answersOf(e.log, learners) {
		skills := e.skills.IDs(answer)
		for i, skill := range skills {
			logit := current.Prior(skills[i:i+1], -1).Skill
			share.Skill(skill).Observe(logit-current.Mean, logit, e.log.Outcome[answer] == data.Right)
		}
	}
	return share
}

// tallyItems allows for who met each item: an item that only strong learners reach is not easy.
func (e *Encoder) tallyItems(learners []int32, share *features.Difficulties) {
	share.ClearItems()
	e.walk(learners, func(answer int, history *features.History, q *features.Question) {
		if item, context := e.knownItem(answer), history.Context(q); item >= 0 {
			logit := q.Prior.Logit(context)
			share.Item(item, context).Observe(logit-q.Prior.Skill, logit+history.Ability(q), e.log.Outcome[answer] == data.Right)
		}
	})
}
