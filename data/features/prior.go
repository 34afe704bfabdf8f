package features

// Prior is how easy other learners found a question.
type Prior struct {
	Logit    float64 // of a right answer by an average learner
	Item     float64 // the item's own part of Logit
	Evidence float64 // from 0 for an unknown item toward 1
}

// Tally is the evidence on one effect in a logistic model: the estimate is Sum / Weight, before it is
// shrunk toward zero. Tallies of separate learners add up.
type Tally struct{ Sum, Weight float64 }

// The precisions of the normal priors on a skill's and an item's effect.
const skillShrinkage, itemShrinkage = 2, 1.5

func (t Tally) estimate(shrinkage float64) float64 { return t.Sum / (t.Weight + shrinkage) }

// Add takes in more evidence.
func (t *Tally) Add(other Tally) {
	t.Sum += other.Sum
	t.Weight += other.Weight
}

// Difficulties is what the training learners showed of each skill and item, by vocabulary id.
type Difficulties struct {
	Mean   float64 // logit of the share of right answers
	Skills []Tally
	Items  []Tally
}

// Add takes in what other learners showed.
func (d *Difficulties) Add(other *Difficulties) {
	for id, tally := range other.Skills {
		d.Skills[id].Add(tally)
	}
	for id, tally := range other.Items {
		d.Items[id].Add(tally)
	}
}

// Prior looks a question up. An unknown item is -1.
func (d *Difficulties) Prior(skills []int32, item int32) Prior {
	prior := Prior{Logit: d.Mean + d.skillEffect(skills)}
	if item >= 0 {
		tally := d.Items[item]
		prior.Item = tally.estimate(itemShrinkage)
		prior.Evidence = tally.Weight / (tally.Weight + itemShrinkage)
		prior.Logit += prior.Item
	}
	return prior
}

func (d *Difficulties) skillEffect(skills []int32) (effect float64) {
	for _, skill := range skills {
		effect += d.Skills[skill].estimate(skillShrinkage) / float64(len(skills))
	}
	return effect
}

// Evidence is what one answer says of an effect, by a Newton step from the effect's current value,
// where logit is the prediction that includes that value.
func Evidence(effect, logit float64, right bool) Tally {
	p := sigmoid(logit)
	weight, miss := p*(1-p), -p
	if right {
		miss++
	}
	return Tally{weight*effect + miss, weight}
}
