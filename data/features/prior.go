package features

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

func (t *Tally) effect(shrinkage float32) float64 { return float64(t[sum] / (t[weight] + shrinkage)) }

// Observe takes in one answer by a Newton step, where logit is the prediction that includes the
// effect's current value.
func (t *Tally) Observe(effect, logit float64, right bool) {
	p := sigmoid(logit)
	curvature, miss := p*(1-p), -p
	if right {
		miss++
	}
	t[sum] += float32(curvature*effect + miss)
	t[weight] += float32(curvature)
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
	return &Difficulties{mean, make([]float32, 2*(skills+items*int(contexts))), skills}
}

// Skill returns a skill's tally.
func (d *Difficulties) Skill(skill int32) *Tally { return (*Tally)(d.Tallies[2*skill:]) }

// Item returns the tally of an item's whole effect in one context.
func (d *Difficulties) Item(item int32, context Context) *Tally {
	return (*Tally)(d.Tallies[2*(d.skills+int(item)*int(contexts)+int(context)):])
}

// ClearItems forgets the items' tallies.
func (d *Difficulties) ClearItems() { clear(d.Tallies[2*d.skills:]) }

// Add takes in what other learners showed.
func (d *Difficulties) Add(other *Difficulties) {
	for i, x := range other.Tallies {
		d.Tallies[i] += x
	}
}

// Prior looks a question up. An unknown item is -1.
func (d *Difficulties) Prior(skills []int32, item int32) Prior {
	prior := Prior{Skill: d.Mean}
	for _, skill := range skills {
		prior.Skill += d.Skill(skill).effect(skillShrinkage) / float64(len(skills))
	}
	if item < 0 {
		return prior
	}
	var all Tally
	for context := range contexts {
		all[sum] += d.Item(item, context)[sum]
		all[weight] += d.Item(item, context)[weight]
	}
	prior.Item, prior.Support = all.effect(itemShrinkage), float64(all[weight]/(all[weight]+halfSupport))
	// The item's effect is taken out here and not when tallying, where it would carry held-out
	// learners' outcomes into the other learners' tallies.
	for context := range contexts {
		rest := *d.Item(item, context)
		rest[sum] -= rest[weight] * float32(prior.Item)
		prior.InContext[context] = rest.effect(contextShrinkage)
	}
	return prior
}
