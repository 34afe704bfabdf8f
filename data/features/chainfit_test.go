package features

import (
	"math"
	"math/rand/v2"
	"testing"
)

func spellsOf(c Chain, learners int) (spells []Spell) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range learners {
		known, outcomes := rng.Float64() < c.Initial, make([]byte, 1+rng.IntN(24))
		for i := range outcomes {
			chance, change := c.Guess, c.Learn
			if known {
				chance, change = 1-c.Slip, c.Forget
			}
			if rng.Float64() < chance {
				outcomes[i] = 1
			}
			known = known != (rng.Float64() < change)
		}
		spells = append(spells, Spell{string(outcomes), 1})
	}
	return spells
}

func TestAChainIsRecoveredFromItsAnswers(t *testing.T) {
	for _, want := range []Chain{{0.2, 0.25, 0, 0.15, 0.05}, {0.6, 0.12, 0.08, 0.25, 0.1}} {
		got := ChainFit{Forgets: want.Forget > 0, Prior: UsualChain, Pull: 5}.Fit(spellsOf(want, 5000))
		for i, p := range got.chances() {
			if !(math.Abs(*p-*want.chances()[i]) < 0.025) || (got.Forget == 0) != (want.Forget == 0) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestAChainStaysUsableOnAnyAnswers(t *testing.T) {
	for _, outcomes := range []string{"\x01", "\x00", "\x01\x01\x01\x01", "\x01\x01\x00\x00\x00",
		string(make([]byte, 5000)) + "\x01"} {
		for _, forgets := range []bool{false, true} {
			c := ChainFit{Forgets: forgets, Prior: UsualChain}.Fit([]Spell{{outcomes, 1000}})
			if !c.Valid() || c.Right(1) < c.Right(0)-1e-12 {
				t.Errorf("%.8q gives %+v", outcomes, c)
			}
		}
	}
}
