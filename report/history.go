package report

import (
	"cmp"
	"slices"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
)

const (
	heatRows, heatColumns = 20, 80
	// weakestRows of a heat map go to the weakest skills, and the rest to the most practised.
	weakestRows = 8
	// soonestCurves of the forgetting curves go to the skills that fall due next, and the rest to the weakest.
	forgettingCurves, soonestCurves = 5, 3
)

// daysAway is where forgetting curves are read, closer together where they fall fastest.
var daysAway = []float64{0, 0.25, 1, 3, 7, 14, 30}

// heatMap is a learner's mastery over their whole history, as in the paper's Fig. 7.
type heatMap struct {
	// Stride is the answers in a column.
	Stride int `json:"stride"`
	// Days has, for each column, the days from its last answer to the learner's last.
	Days []int      `json:"days,omitempty"`
	Rows []*heatRow `json:"rows"`
}

// heatRow runs from the column in which its skill was first met to the last.
type heatRow struct {
	Skill   int32 `json:"skill"`
	Mastery []int `json:"mastery"`
	Right   []int `json:"right"`
	Wrong   []int `json:"wrong"`
}

// heatMap walks a learner's history, and returns their final state too.
func (c class) heatMap(l *learner, columns int) (*heatMap, *live.Learner) {
	heat, state := &heatMap{Stride: (l.Answers + columns - 1) / columns}, c.tracer.NewLearner()
	skills := c.heatSkills(l)
	ids := c.skills.ids(skills)
	start, end := c.Log.Rows(int32(l.position))
	for from := start; from < end; from += heat.Stride {
		to := min(from+heat.Stride, end)
		var right, wrong [heatRows]int
		for row := from; row < to; row++ {
			for _, skill := range c.skills.of(row) {
				i := slices.Index(skills, skill)
				if i < 0 {
					continue
				}
				if i == len(heat.Rows) {
					room := (end-from)/heat.Stride + 1
					heat.Rows = append(heat.Rows, &heatRow{skill, make([]int, 0, room), make([]int, 0, room),
						make([]int, 0, room)})
				}
				if c.Log.Outcome[row] == data.Right {
					right[i]++
				} else {
					wrong[i]++
				}
			}
		}
		state.ObserveRows(c.Log, from, to)
		for i, mastery := range state.Mastery(time.Time{}, ids[:len(heat.Rows)]...) {
			row := heat.Rows[i]
			row.Mastery = append(row.Mastery, inPercent(mastery))
			row.Right = append(row.Right, right[i])
			row.Wrong = append(row.Wrong, wrong[i])
		}
		if c.Log.Time != nil {
			heat.Days = append(heat.Days, dayOf(c.Log.Time[end-1])-dayOf(c.Log.Time[to-1]))
		}
	}
	return heat, state
}

// heatSkills picks a heat map's rows, in the order that they were first met.
func (c class) heatSkills(l *learner) []int32 {
	if len(l.met) <= heatRows {
		return l.met
	}
	state, ids := c.tracer.Replay(c.Log, l.position), c.skills.ids(l.met)
	answers := each(ids, func(id string) int {
		answers, _ := state.Practised(id)
		return answers
	})
	order := weakestFirst(state.Mastery(time.Time{}, ids...))
	// A skill that was tried once or twice has little history to show.
	slices.SortStableFunc(order, func(a, b int) int {
		return min(answers[b], rules.SkillAnswers) - min(answers[a], rules.SkillAnswers)
	})
	slices.SortStableFunc(order[weakestRows:], func(a, b int) int { return answers[b] - answers[a] })
	slices.Sort(order[:heatRows])
	return each(order[:heatRows], func(i int) int32 { return l.met[i] })
}

// curve is a skill's mastery at each of daysAway.
type curve struct {
	Skill   int32 `json:"skill"`
	Mastery []int `json:"mastery"`
}

func (c class) forgetting(l *learner, state *live.Learner) []curve {
	var chosen []int
	for i, due := range l.Due {
		if due >= 0 && float64(due) <= slices.Max(daysAway) {
			chosen = append(chosen, i)
		}
	}
	slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(l.Due[a], l.Due[b]) })
	chosen = chosen[:min(len(chosen), soonestCurves)]
	for i := 0; i < len(l.Skill) && len(chosen) < forgettingCurves; i++ {
		if !slices.Contains(chosen, i) {
			chosen = append(chosen, i)
		}
	}
	slices.Sort(chosen)
	curves := each(chosen, func(i int) curve { return curve{l.Skill[i], []int{l.Mastery[i]}} })
	ids := each(curves, func(of curve) string { return c.skills.all[of.Skill].id })
	for _, days := range daysAway[1:] {
		for i, mastery := range state.Mastery(state.Last().Add(time.Duration(days*float64(day))), ids...) {
			curves[i].Mastery = append(curves[i].Mastery, inPercent(mastery))
		}
	}
	return curves
}
