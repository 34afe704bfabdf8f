package encode

import (
	"fmt"
	"maps"
	"slices"

	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/internal/tensorfile"
)

// Beliefs adds a feature after the others: the logit that Bayesian knowledge tracing gives a right answer. Each
// skill's chain is held toward that of all skills, as if by so many answers as pull.
func Beliefs(forgets bool, pull float64) StageKind {
	return StageKind{fmt.Sprintf("beliefs(%t, %g)", forgets, pull), 0, func(p *Pipeline) Stage {
		return &beliefs{features.ChainFit{Forgets: forgets, Prior: features.UsualChain, Pull: pull},
			slices.Repeat([]features.Chain{features.UsualChain}, len(p.Skills.Names)+1)}
	}}
}

// pooledAnswers is about how many answers the chain of all skills is fitted on.
const pooledAnswers = 20_000

type beliefs struct {
	fitter features.ChainFit
	chains []features.Chain // by skill
}

func (b *beliefs) track(q *features.Question, skills []int32) {
	q.Chains = q.Chains[:0]
	for _, skill := range skills {
		q.Chains = append(q.Chains, &b.chains[skill])
	}
}

func (*beliefs) feature(ledger *features.Ledger, q *features.Question) int16 {
	return ledger.Belief(q)
}

func (b *beliefs) fit(f *fitting) {
	fitter := b.fitter
	fitter.Prior = fitter.Fit(slices.Concat(b.spells(f.Encoder,
		deal(f.learners, min(len(f.learners), 1+f.log.Count(f.learners)/pooledAnswers))[0])...))
	spells := b.spells(f.Encoder, f.learners)
	parallel.Do(len(b.chains), func(skill int) { b.chains[skill] = fitter.Fit(spells[skill]) })
}

// spells lists each skill's. Most are short and many alike, so counting those saves much of the fit.
func (b *beliefs) spells(e *Encoder, learners []int32) [][]features.Spell {
	counts, outcomes := make([]map[string]float64, len(b.chains)), make([][]byte, len(b.chains))
	for _, learner := range learners {
		var met []int32
		for answer, end := e.log.Rows(learner); answer < end; answer++ {
			for _, skill := range e.skillsOf(e.asked(answer)) {
				outcomes[skill] = append(outcomes[skill], e.log.Outcome[answer])
				if len(outcomes[skill]) == 1 {
					met = append(met, skill)
				}
			}
		}
		for _, skill := range met {
			if counts[skill] == nil {
				counts[skill] = map[string]float64{}
			}
			counts[skill][string(outcomes[skill])]++
			outcomes[skill] = outcomes[skill][:0]
		}
	}
	spells := make([][]features.Spell, len(counts))
	for skill, alike := range counts {
		for _, text := range slices.Sorted(maps.Keys(alike)) {
			spells[skill] = append(spells[skill], features.Spell{Outcomes: text, Learners: alike[text]})
		}
	}
	return spells
}

func (b *beliefs) stored() tensorfile.Contents {
	return tensorfile.Contents{Records: map[string]any{"chains": &b.chains}}
}

func (b *beliefs) suits(p *Pipeline) bool {
	return len(b.chains) == len(p.Skills.Names)+1 && !slices.ContainsFunc(b.chains,
		func(c features.Chain) bool { return !c.Valid() })
}
