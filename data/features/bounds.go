package features

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// doubt is how unlikely a learner's own record must make a mastery before it overrules a model.
const doubt = 0.01

// floorDays is how slowly past successes stop vouching for a skill.
const floorDays = 7

// tally lets old successes fade slowly, and old failures quickly once the learner succeeds.
func (t *Trace) tally(right bool) {
	t.Passes *= 0.9
	if right {
		t.Passes++
		t.Fails = t.Fails / 2
	} else {
		t.Fails++
	}
}

// Bound holds a skill's mastery at a time to what the learner's own record on it allows. Logs have almost no
// one who fails one skill and passes all others, so no model has learned that case, and teachers look for it.
func (h *History) Bound(skill uint64, time int64, mastery float32) float32 {
	t := h.Skills[skill]
	a, b, m := float64(t.Passes)+1, float64(t.Fails)+1, float64(mastery)
	// The tests on the mean and the distribution only spare the costly quantile.
	if t.Fails > 0 && m > a/(a+b) && mathext.RegIncBeta(a, b, m) > 1-doubt {
		return min(mastery, float32(mathext.InvRegIncBeta(a, b, 1-doubt)))
	}
	kept := 1.0
	if h.Timed {
		kept = 1 / math.Sqrt(1+t.daysTo(true, time, h.Overall.Count)/floorDays)
	}
	if t.Passes > 0 && m/kept < a/(a+b) && mathext.RegIncBeta(a, b, m/kept) < doubt {
		return max(mastery, float32(kept*mathext.InvRegIncBeta(a, b, doubt)))
	}
	return mastery
}

// Recount gives Passes and Fails to a history that was stored without them. The order of the answers before
// a skill's last wrong one is lost, so they are taken as evenly mixed.
func (h *History) Recount() {
	for skill, t := range h.Skills {
		mixed, rights := int64(t.Count-t.Streak), int64(t.Rights-t.Streak)
		for i := range int64(t.Count) {
			t.tally(i >= mixed || i < mixed-1 && (i+1)*rights/(mixed-1) > i*rights/(mixed-1))
		}
		h.Skills[skill] = t
	}
}
