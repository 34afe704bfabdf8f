package features

import (
	"cldkt-gpu/internal/bulk"
	"cldkt-gpu/internal/prefetch"
)

// Context is how a learner comes to a question. One item can be easy in one context and hard in
// another, as when it is also the follow-up to a mistake.
type Context int

// The contexts. The first two are for an item that is new to the learner.
const (
	AfterRight Context = iota
	AfterWrong
	Retry   // the learner's last answer to this item was wrong
	Revisit // it was right
	contexts
)

// Prior is how easy other learners found a question, as the parts of a logit.
type Prior struct {
	Skill, Item float64
	InContext   [contexts]float64
	// Support grows from 0 toward 1 with the number of answers that the item has had.
	Support float64
}

// Logit is that of a right answer by an average learner.
func (p *Prior) Logit(context Context) float64 { return p.Skill + p.Item + p.InContext[context] }

// Tally is the evidence on one effect in a logistic model: the estimate is its sum over its weight,
// before it is shrunk toward zero. The tallies of separate learners add up.
type Tally [2]float32

const sum, weight = 0, 1

// The precisions of the normal priors on the effects.
const skillShrinkage, itemShrinkage, contextShrinkage = 2, 1.5, 5

// halfSupport is the weight at which Support is a half. An answer weighs about 0.2.
const halfSupport = 200

// Observe takes in one answer by a Newton step, where logit is the prediction that includes the
// effect's current value.
func (t *Tally) Observe(effect, logit float64, right bool) {
	t.ObserveChance(effect, sigmoid(logit), right)
}

// ObserveChance is Observe with the prediction as a probability.
func (t *Tally) ObserveChance(effect, p float64, right bool) {
	curvature, miss := p*(1-p), float64(oneIf(right))-p
	t.Add(Tally{float32(curvature*effect + miss), float32(curvature)})
}

// Add takes in other answers' evidence.
func (t *Tally) Add(other Tally) {
	t[sum] += other[sum]
	t[weight] += other[weight]
}

// Difficulties is what the training learners showed of each skill and item, by vocabulary id.
type Difficulties struct {
	Mean float64 // logit of the share of right answers
	// Tallies holds a Tally for each skill, then one for each item in each context.
	Tallies []float32
	skills  int
}

// NewDifficulties has no evidence yet.
func NewDifficulties(mean float64, skills, items int) *Difficulties {
	return &Difficulties{mean, bulk.Make[float32](2 * (skills + items*int(contexts))), skills}
}

// Skill returns a skill's tally.
func (d *Difficulties) Skill(skill int32) *Tally { return (*Tally)(d.Tallies[2*skill:]) }

// Item returns the tally of an item's whole effect in one context.
func (d *Difficulties) Item(item int32, context Context) *Tally {
	return (*Tally)(d.Tallies[2*(d.skills+int(item)*int(contexts)+int(context)):])
}

// Items returns the tallies of all the items.
func (d *Difficulties) Items() []float32 { return d.Tallies[2*d.skills:] }

// Skills returns the tallies of all the skills.
func (d *Difficulties) Skills() []float32 { return d.Tallies[:2*d.skills] }

// Look sets the prior of a question. An unknown item is -1.
func (d *Difficulties) Look(skills []int32, item int32, prior *Prior) {
	*prior = Prior{Skill: d.Ease(skills)}
	if item < 0 {
		return
	}
	tallies := (*[2 * contexts]float32)(d.Items()[2*int(contexts)*int(item):])
	var sums, weights float32
	for context := range contexts {
		sums += tallies[2*context+sum]
		weights += tallies[2*context+weight]
	}
	effect := sums / (weights + itemShrinkage)
	prior.Item, prior.Support = float64(effect), float64(weights/(weights+halfSupport))
	// The item's effect is taken out here and not when tallying, where it would carry held-out
	// learners' outcomes into the other learners' tallies.
	for context := range contexts {
		own, ownWeight := tallies[2*context+sum], tallies[2*context+weight]
		prior.InContext[context] = float64((own - ownWeight*effect) / (ownWeight + contextShrinkage))
	}
}

// Fetch starts to bring some items' tallies into cache, for Look.
func (d *Difficulties) Fetch(items []int32) {
	for _, item := range items {
		if item >= 0 {
			prefetch.Slice(d.Item(item, AfterRight)[:])
		}
	}
}

// Ease is the Prior.Skill of a question with these skills.
func (d *Difficulties) Ease(skills []int32) float64 {
	if len(skills) == 1 {
		return d.Mean + d.skillEffect(skills[0])
	}
	ease := d.Mean
	for _, skill := range skills {
		ease += d.skillEffect(skill) / float64(len(skills))
	}
	return ease
}

func (d *Difficulties) skillEffect(skill int32) float64 {
	tally := d.Skill(skill)
	return float64(tally[sum] / (tally[weight] + skillShrinkage))
}
