package live_test

import (
	"flag"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/train/traintest"
)

func TestMasteryKeepsItsPromises(t *testing.T) {
	for _, name := range []string{model.Default, "cldkt", "dkt-forget"} {
		t.Run(name, func(t *testing.T) {
			trained := traintest.Train(t, name, traintest.Read(t, traintest.Course.CSV(), data.Answers), 1)
			m := must(live.New(trained))
			traintest.Promises(t, func(history []data.Answer, at time.Time) map[string]live.Standing {
				b := must(data.NewBuilder(data.Options{Trained: &trained.Data}))
				for _, answer := range history {
					if err := b.Add("a", answer); err != nil {
						t.Fatal(err)
					}
				}
				l, standings := m.ReplayUntil(must(b.Log()), 0, at), map[string]live.Standing{}
				for _, s := range l.WithTarget(0.6).Review(at, 100) {
					standings[s.Skill] = s
				}
				return standings
			}, trained.Curve != nil)
		})
	}
}

func ofClass(t *testing.T, class sim.Class, style sim.Style) *live.Model {
	return must(live.ForMastery(traintest.OfClass(t, class, style)))
}

var fullClasses = flag.Bool("full-classes", false,
	"recover the truth of 1,500 learners, for the figures in docs/model.md")

func TestMasteryRecoversAKnownTruth(t *testing.T) {
	for name, c := range map[string]struct {
		kind    sim.Kind
		rmse    float64
		untimed bool
	}{"lasting": {sim.Lasting, 0.055, false}, "forgetting": {sim.Forgetting, 0.08, false},
		"correlated": {sim.Correlated, 0.055, false}, "no times": {sim.Lasting, 0.055, true}} {
		t.Run(name, func(t *testing.T) {
			class := sim.Class{Seed: 3, Kind: c.kind, Learners: 400, Answers: 100, Skills: 12, Items: 120}
			style := sim.Style{Name: sim.Numbers}
			if c.untimed {
				style.Time = sim.NoTime
			}
			if *fullClasses {
				class.Learners = 1500
			}
			m := ofClass(t, class, style)
			class.First, class.Learners = class.Learners, class.Learners/5
			got := recovered(t, m, class)
			t.Logf("%+v", got)
			if !(got.RMSE < c.rmse && got.Weakest > 0.85) {
				t.Errorf("want an RMSE under %v, and the weakest skill in 85%% of cases", c.rmse)
			}
		})
	}
}

func TestASkillFallsDueWhenItsMasteryReachesTheTarget(t *testing.T) {
	class := sim.Class{Kind: sim.Forgetting, Learners: 100, Answers: 60, Skills: 4, Items: 40}
	m, log, kinds := ofClass(t, class, sim.Style{}), traintest.Read(t, class.CSV(), data.Answers), map[live.Due]int{}
	for learner := range 20 {
		for _, target := range []float64{0.1, 0.5, 0.7} {
			l := m.Replay(log, learner).WithTarget(target)
			for _, s := range l.Standings(time.Time{}, append(l.Skills(), "unknown")...) {
				kinds[s.Due]++
				above := func(at time.Time) bool { return l.Mastery(at, s.Skill)[0] > float32(target) }
				justBefore := s.DueAt.Add(-time.Second - s.DueAt.Sub(l.Last())/200)
				holds := map[live.Due]bool{
					live.DueNow: !above(l.Last()), live.DueNever: above(l.Last().AddDate(50, 0, 0)),
					live.DueLater: above(justBefore) && !above(s.DueAt),
				}
				if !holds[s.Due] || s.DueAt.IsZero() == (s.Due == live.DueLater) {
					t.Errorf("at the target %v: %+v", target, s)
				}
			}
		}
	}
	if len(kinds) != 3 {
		t.Errorf("got only %v", kinds)
	}
}

func TestEvidenceGrowsWithAnswers(t *testing.T) {
	for answers, want := range map[int]live.Evidence{0: "none", 1: "little", 2: "little", 3: "some", 9: "some",
		10: "much", 30: "much"} {
		if got := live.EvidenceOf(answers); got != want {
			t.Errorf("%d answers are %s evidence", answers, got)
		}
	}
}

// recovery is how near a model's mastery comes to a class's truth, 0, 1, 7 and 30 days after each learner's
// last answer, on the skills that they met.
type recovery struct {
	RMSE float64
	// Weakest is the share of cases in which the truth of the least mastered skill is within 0.03 of the lowest.
	Weakest float64
}

func recovered(t *testing.T, m *live.Model, class sim.Class) (r recovery) {
	log := traintest.Read(t, sim.Style{Name: sim.Numbers}.CSV(class), data.Answers)
	var figures, cases float64
	for i := range log.Learners {
		l, truth := m.Replay(log, i), class.Truth(class.First+i)
		for _, days := range []int{0, 1, 7, 30} {
			at, truths := l.Last().AddDate(0, 0, days), []float64{}
			mastery := l.Mastery(at, l.Skills()...)
			for j, id := range l.Skills() {
				skill, _ := strconv.Atoi(id) // as sim.Numbers wrote it
				truths = append(truths, truth(skill, at.Unix()))
				r.RMSE, figures = r.RMSE+math.Pow(float64(mastery[j])-truths[j], 2), figures+1
			}
			cases++
			if truths[slices.Index(mastery, slices.Min(mastery))] <= slices.Min(truths)+0.03 {
				r.Weakest++
			}
		}
	}
	return recovery{math.Sqrt(r.RMSE / figures), r.Weakest / cases}
}
