package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
)

// near allows for the page's whole percents.
func near(percent int, mastery float32) bool {
	return math.Abs(float64(percent)-100*float64(mastery)) < 0.501
}

func TestEveryStandingIsTheModelsOwn(t *testing.T) {
	course := sim.Class{Learners: 40, Answers: 60, Ragged: true, Skills: 8, Items: 24, Untidy: true}
	r := trainedReport(t, model.Default, must(data.ReadFrom("log", strings.NewReader(course.CSV()), data.Options{}))(t))
	r.Target = 0.6
	n, tracer, dues := numbersOf(t, r), must(live.New(r.Model))(t), map[live.Due]int{}
	for position, id := range r.Log.Learners {
		l, state := n.find(t, id), tracer.Replay(r.Log, position).WithTarget(r.Target)
		want := state.Review(time.Time{}, course.Skills)
		if len(l.Skill) != len(want) || l.Answers != state.Answers() {
			t.Fatalf("%s has %d skills and %d answers, want %d and %d", id, len(l.Skill), l.Answers, len(want),
				state.Answers())
		}
		date := func(days int) string { return time.Unix(86400*int64(l.Day+days), 0).UTC().Format(time.DateOnly) }
		for i, s := range want {
			dues[s.Due]++
			due := map[live.Due]bool{live.DueNow: l.Due[i] == dueNow, live.DueNever: l.Due[i] == dueNever,
				live.DueLater: date(l.Due[i]) == s.DueAt.Format(time.DateOnly)}[s.Due]
			if n.Skills[int(l.Skill[i])].Key != s.Skill || !near(l.Mastery[i], s.Mastery) || l.Tried[i] != s.Answers ||
				l.Passed[i] != s.Right ||
				date(-l.Idle[i]) != s.Last.Format(time.DateOnly) || !due {
				t.Fatalf("%s: standing %d of %+v is not %+v", id, i, l.standings, s)
			}
		}
		for _, c := range l.Curves {
			if want := state.Mastery(state.Last().AddDate(0, 0, 30), n.Skills[int(c.Skill)].Key)[0]; !near(
				c.Mastery[len(daysAway)-1], want) {
				t.Errorf("%s: the curve %v does not end at %v", id, c, want)
			}
		}
		if len(l.Curves) != min(len(want), forgettingCurves) {
			t.Errorf("%s has %d curves", id, len(l.Curves))
		}
	}
	if len(dues) != 3 {
		t.Errorf("the class does not try every kind of due time: %v", dues)
	}
}

func TestHeatMapIsTheMasteryAfterEachAnswer(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	tracer := must(live.New(r.Model))(t)
	for _, test := range []struct{ answers, skills, stride int }{{1, 9, 1}, {80, 9, 1}, {81, 9, 2}, {401, 40, 6}} {
		r.Log = shape{learners: 1, skills: test.skills, answers: test.answers, timed: true}.log(t)
		l, state := numbersOf(t, r).Learners[0], tracer.NewLearner()
		weakest := l.Skill[max(0, slices.IndexFunc(l.Tried, func(n int) bool { return n >= rules.SkillAnswers }))]
		if rows := l.Heat.Rows; len(rows) != min(heatRows, len(l.Skill)) ||
			!slices.ContainsFunc(rows, func(r *heatRow) bool { return r.Skill == weakest }) {
			t.Fatalf("%+v: the %d rows are too few, or lack the weakest skill", test, len(rows))
		}
		columns, seen := (test.answers+test.stride-1)/test.stride, make([]tally, len(l.Heat.Rows))
		for step := range test.answers {
			if err := state.Observe(r.Log.Answer(step)); err != nil {
				t.Fatal(err)
			}
			if (step+1)%test.stride != 0 && step+1 < test.answers {
				continue
			}
			for i, row := range l.Heat.Rows {
				id, cell := r.Log.Skills[row.Skill], step/test.stride-(columns-len(row.Mastery))
				if cell >= 0 {
					seen[i] = tally{seen[i].Answers + row.Right[cell] + row.Wrong[cell],
						seen[i].Right + row.Right[cell]}
				}
				if answers, right := state.Practised(id); seen[i] != (tally{answers, right}) ||
					cell >= 0 && !near(row.Mastery[cell], state.Mastery(time.Time{}, id)[0]) {
					t.Fatalf("%+v: after answer %d, row %+v is wrong", test, step, row)
				}
			}
		}
	}
}

func TestWhoNeedsHelp(t *testing.T) {
	skills := []*skill{{Mastery: 85}, {Mastery: 85}, {Mastery: 45}}
	for name, test := range map[string]struct {
		mastery, tried []int
		target         int
		want           need
	}{
		"like the class, under the target":  {[]int{78, 78}, []int{9, 9}, 80, onTrack},
		"weak where everyone is":            {[]int{85, 85, 40}, []int{9, 9, 9}, 80, onTrack},
		"15 points under the class":         {[]int{70, 70}, []int{9, 9}, 80, behind},
		"14 points under the class":         {[]int{71, 71}, []int{9, 9}, 80, onTrack},
		"under the class, above the target": {[]int{70, 70}, []int{9, 9}, 60, onTrack},
		"fails one skill":                   {[]int{99, 45}, []int{9, 3}, 80, stuck},
		"may fail one skill":                {[]int{99, 45}, []int{9, 2}, 80, onTrack},
		"hardly began":                      {[]int{10}, []int{4}, 80, tooLittle},
	} {
		l := &learner{
			standings: standings{Skill: []int32{0, 1, 2}[:len(test.mastery)], Mastery: test.mastery, Tried: test.tried},
		}
		for i, mastery := range test.mastery {
			l.Answers += test.tried[i]
			l.Due = append(l.Due, map[bool]int{true: dueNow, false: dueNever}[mastery <= test.target])
		}
		l.judge(skills, test.target)
		if l.Need != test.want {
			t.Errorf("%s: %s, want %s", name, l.Need, test.want)
		}
	}
}

func TestThePageThatTrainingLeavesRanksTheWholeDemo(t *testing.T) {
	r := trainedReport(t, model.Default, must(data.Demo(data.Options{}))(t))
	r.Limits = Brief
	n := numbersOf(t, r)
	inNeed := slices.IndexFunc(n.Learners, func(l *learner) bool { return l.Need == onTrack })
	if len(n.Learners) != 186 || inNeed < 10 || inNeed > 60 || n.Skills[0].Name != "Git" || n.Skills[0].Key != "1" {
		t.Fatalf("%d of %d learners need help, and the first skill is %+v", inNeed, len(n.Learners), n.Skills[0])
	}
	// The class has 55% of its answers right.
	for rank, l := range n.Learners {
		if share := float64(l.Right) / float64(l.Answers); rank < inNeed && share > 0.65 ||
			rank >= inNeed && share < 0.3 || l.Heat == nil {
			t.Errorf("%s, with %v right, is %s or has no heat map", l.Key, percent(share), l.Need)
		}
	}
}

func TestALearnerWhoFailsOneSkillIsFound(t *testing.T) {
	course := sim.Class{Learners: 60, Answers: 60, Skills: 4, Items: 8}
	r := trainedReport(t, model.Default, logOf(t, course.CSV()))
	text := sim.Header
	for learner := range 10 {
		for step := range 48 {
			text += fmt.Sprintf("u%d,q%d,s%d,%d,%t\n", learner, step%8, step%8/2, 1600000000+60*step, learner != 7 ||
				step%8/2 != 2)
		}
	}
	r.Log = logOf(t, text)
	n := numbersOf(t, r)
	if l := n.Learners[0]; l.Key != "u7" || l.Need == onTrack || l.Concern[0] != stuckOnSkill ||
		n.Skills[int(l.Skill[0])].Key != "s2" || n.Learners[1].Need != onTrack {
		t.Errorf("the most in need is %+v, and then %+v", l, n.Learners[1])
	}
}

func TestTheModelSuppliesTheSkillsOfItsItems(t *testing.T) {
	r := trainedReport(t, model.Default, logOf(t, sim.Class{Learners: 20, Answers: 30, Skills: 3, Items: 3}.CSV()))
	r.Log = logOf(t, sim.Header+"a,q0,s0,1600000000,1\na,q2,,1600000060,0\na,q2,,1600000090,1\n")
	n := numbersOf(t, r)
	if s := n.Skills[1]; len(n.Skills) != 2 || s.Key != "s2" || s.tally != (tally{2, 1}) || s.Learners != 1 ||
		len(n.Learners[0].Heat.Rows) != 2 {
		t.Errorf("the skills are %+v and %+v", n.Skills[0], s)
	}
}

func TestALargeLogMakesASmallPageThatSaysWhatItLeftOut(t *testing.T) {
	r := trainedReport(t, model.Default, shape{learners: 20_000, skills: 9000, answers: 3}.log(t))
	r.Limits, r.Learners = Brief, []string{"learner 19999", "Lovelace, Ada", "learner 19999"}
	_, page := written(t, r)
	expectText(t, page, "random sample of 2,000 of the 20,000 learners", "For a fuller page", "skills, the page lists")
	n := numbersIn(t, page)
	if n.First != "learner 19999" || n.find(t, n.First).Heat == nil || n.find(t, "Lovelace, Ada").Heat == nil ||
		len(page) > 500_000 {
		t.Errorf("the page takes %d bytes, and opens on %q", len(page), n.First)
	}
}

func TestEachLimitHolds(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	for _, limits := range []Limits{{5, 1e6, 1e6, 0}, {1e6, 5 * smallClass.answers, 1e6, 400}, {1e6, 1e6, 30, 1000}} {
		r.Limits = limits
		learners, standings, cells := numbersOf(t, r).Learners, 0, 0
		for _, l := range learners {
			standings += len(l.Skill)
			if l.Heat != nil {
				for _, row := range l.Heat.Rows {
					cells += len(row.Mastery)
				}
			}
		}
		if len(learners) > 5 || len(learners) < 3 || standings >= limits.Standings+smallClass.skills ||
			cells > limits.Cells || cells < limits.Cells/4 {
			t.Errorf("%+v gave %d learners, %d standings and %d cells", limits, len(learners), standings, cells)
		}
	}
}
