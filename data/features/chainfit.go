package features

import (
	"math"
	"slices"
)

// Spell is the outcomes of one learner on one skill, as bytes of 0 and 1, and how many learners had just those.
type Spell struct {
	Outcomes string
	Learners float64
}

// ChainFit fits a Chain by expectation maximisation.
type ChainFit struct {
	Forgets bool
	// Prior is where the fit starts. Each chance is held toward it as if by so many further answers as Pull.
	Prior Chain
	Pull  float64
}

// UsualChain is a start that keeps "known" the state with the better chance.
var UsualChain = Chain{Initial: 0.4, Learn: 0.1, Forget: 0.02, Guess: 0.3, Slip: 0.1}

// leastChance keeps every outcome possible.
const leastChance = 1e-4

func (c *Chain) chances() [5]*float64 {
	return [...]*float64{&c.Initial, &c.Learn, &c.Forget, &c.Guess, &c.Slip}
}

// Valid checks a chain that was read from a file.
func (c *Chain) Valid() bool {
	chances := c.chances()
	return c.Guess > 0 && c.Slip > 0 && !slices.ContainsFunc(chances[:], func(p *float64) bool {
		return !(*p >= 0 && *p < 1)
	})
}

// Fit returns the likeliest chain near the prior.
func (f ChainFit) Fit(spells []Spell) Chain {
	const steps, settled = 200, 1e-4
	if !f.Forgets {
		f.Prior.Forget = 0
	}
	chain, t := f.Prior, chainTally{}
	for range steps {
		t.did, t.could = Chain{}, Chain{}
		for _, spell := range spells {
			t.add(&chain, spell)
		}
		before, moved := chain, 0.0
		for i, p := range chain.chances() {
			if pull := f.Pull + leastChance; *p > 0 {
				*p = max(leastChance, min((*t.did.chances()[i]+pull**f.Prior.chances()[i])/(*t.could.chances()[i]+pull),
					1-leastChance))
			}
		}
		// Otherwise a right answer would count against a learner.
		chain.Guess = min(chain.Guess, 1-chain.Slip)
		for i, p := range chain.chances() {
			moved = max(moved, math.Abs(*p-*before.chances()[i]))
		}
		if moved < settled {
			break
		}
	}
	return chain
}

// chainTally counts how often each event of a chain is expected to have happened, and how often it could have.
type chainTally struct {
	did, could Chain
	given      []float64
}

// add filters a spell forward, and smooths it backward.
func (t *chainTally) add(c *Chain, spell Spell) {
	t.given = t.given[:0]
	known, weight := c.Initial, spell.Learners
	for _, outcome := range []byte(spell.Outcomes) {
		given := c.Given(known, outcome == 1)
		t.given = append(t.given, given)
		known = c.Next(given)
	}
	for i, given := range slices.Backward(t.given) {
		if i == len(t.given)-1 {
			known = given
		} else {
			next := c.Next(given)
			learned, forgot := known*(1-given)*c.Learn/next, 0.0
			if c.Forget > 0 {
				forgot = (1 - known) * given * c.Forget / (1 - next)
			}
			known += forgot - learned
			t.did.Learn += weight * learned
			t.could.Learn += weight * (1 - known)
			t.did.Forget += weight * forgot
			t.could.Forget += weight * known
		}
		right := float64(spell.Outcomes[i])
		t.did.Guess += weight * (1 - known) * right
		t.could.Guess += weight * (1 - known)
		t.did.Slip += weight * known * (1 - right)
		t.could.Slip += weight * known
	}
	t.did.Initial += weight * known
	t.could.Initial += weight
}
