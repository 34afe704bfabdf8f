package traintest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
)

// Asker gives, through one of the product's interfaces, where a learner with some history stands at a time.
// The history may go on past that time.
type Asker func(history []data.Answer, at time.Time) map[string]live.Standing

// Promises holds an interface to what mastery promises, for a model that was trained on Course. Only a model
// with a curve promises that a right answer never does worse than a wrong one.
func Promises(t *testing.T, ask Asker, hasCurve bool) {
	for seed := range uint64(6) {
		rng, class := rand.New(rand.NewPCG(seed, 0)), Stranger
		class.Seed, class.Answers = seed, 2+rng.IntN(60)
		log, history := Read(t, class.CSV(), data.Answers), []data.Answer{}
		for row := range log.Len() {
			history = append(history, log.Answer(row))
		}
		if hasCurve {
			rightBeatsWrong(t, ask, history)
		}
		timeOnlyLowers(t, ask, history)
		laterAnswersChangeNothing(t, ask, history, history[rng.IntN(len(history)-1)].Time)
		failingOneSkillShows(t, ask, rng)
	}
}

var waits = []time.Duration{0, time.Second, 7 * time.Minute, 5 * time.Hour, 50 * time.Hour, 900 * time.Hour,
	90_000 * time.Hour}

func rightBeatsWrong(t *testing.T, ask Asker, history []data.Answer) {
	last := &history[len(history)-1]
	for _, wait := range waits[:5] {
		last.Correct = true
		right := ask(history, last.Time.Add(wait))
		last.Correct = false
		for skill, wrong := range ask(history, last.Time.Add(wait)) {
			if !(right[skill].Mastery >= wrong.Mastery) {
				t.Errorf("%v after an answer on %v, %s is at %v if it was right and %v if wrong", wait, last.Skills,
					skill, right[skill].Mastery, wrong.Mastery)
			}
		}
	}
}

// timeOnlyLowers also holds each due time to the mastery at that time.
func timeOnlyLowers(t *testing.T, ask Asker, history []data.Answer) {
	last := history[len(history)-1].Time
	first := ask(history, last)
	earlier := first
	for _, wait := range waits {
		now := ask(history, last.Add(wait))
		for skill, s := range now {
			if !(s.Mastery <= earlier[skill].Mastery) {
				t.Errorf("%v took %s from %v to %v", wait, skill, earlier[skill].Mastery, s.Mastery)
			}
			promised := first[skill]
			if passed := promised.Due == live.DueNow || promised.Due == live.DueLater &&
				!last.Add(wait).Before(promised.DueAt); passed != (s.Due == live.DueNow) {
				t.Errorf("%+v became %+v after %v", promised, s, wait)
			}
		}
		earlier = now
	}
}

func laterAnswersChangeNothing(t *testing.T, ask Asker, history []data.Answer, at time.Time) {
	until := slices.DeleteFunc(slices.Clone(history), func(a data.Answer) bool { return a.Time.After(at) })
	if got, want := ask(history, at), ask(until, at); !maps.Equal(got, want) {
		t.Errorf("with later answers %v, without %v", got, want)
	}
}

func failingOneSkillShows(t *testing.T, ask Asker, rng *rand.Rand) {
	failed, at := fmt.Sprint("s", rng.IntN(Course.Skills)), time.Unix(1_600_000_000, 0)
	var history []data.Answer
	answer := func(skill string) {
		at = at.Add(time.Duration(20+rng.IntN(200)) * time.Second)
		history = append(history, data.Answer{Question: data.Question{Skills: []string{skill}, Time: at},
			Correct: skill != failed})
	}
	for _, turn := range rng.Perm(8 * Course.Skills) {
		answer(fmt.Sprint("s", turn%Course.Skills))
	}
	for _, answers := range []int{len(history), len(history) + 50} {
		for len(history) < answers {
			if skill := fmt.Sprint("s", rng.IntN(Course.Skills)); skill != failed {
				answer(skill)
			}
		}
		standings := ask(history, at)
		worst := standings[failed]
		for skill, s := range standings {
			if !(worst.Mastery < 0.5) || skill != failed && !(s.Mastery > worst.Mastery) || worst.Answers != 8 ||
				worst.Right != 0 || worst.Due != live.DueNow {
				t.Errorf("after %d answers, %+v stands beside %+v", answers, worst, s)
			}
		}
	}
}
