package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"cldkt-gpu/live"
)

const day = 24 * time.Hour

// A skill that falls due later has the days until then in place of these.
const dueNow, dueNever = -1, -2

// learner is one learner as of their last answer. Mastery is in percent.
type learner struct {
	position int
	// met has their skills in the order of first meeting.
	met []int32

	// Key is their id, as text that no other learner shares.
	Key string `json:"key"`
	tally
	// Day is that of their last answer, if the log has times.
	Day int `json:"day"`
	// ClassMean is the class's Mean on the same skills.
	Mean      int  `json:"mean"`
	ClassMean int  `json:"classMean"`
	Need      need `json:"need"`
	standings

	// These are nil if the limits leave no room for them.
	Heat   *heatMap `json:"heat,omitempty"`
	Curves []curve  `json:"curves,omitempty"`
}

// standings has one element for each skill met, the weakest first. Columns pack smaller than rows.
type standings struct {
	Skill   []int32   `json:"skill"`
	Mastery []int     `json:"mastery"`
	Concern []concern `json:"concern"`
	Tried   []int     `json:"tried"`
	Passed  []int     `json:"passed"`
	// Idle counts the days from the skill's last practice to Day or, with no times, the answers since.
	Idle []int `json:"idle"`
	// Due counts days from Day.
	Due []int `json:"due"`
}

// trace fills in all that does not depend on the rest of the class, with a heat map of so many columns.
func (c class) trace(l *learner, columns int) {
	var state *live.Learner
	if columns > 0 && len(l.met) > 0 {
		l.Heat, state = c.heatMap(l, columns)
	} else {
		state = c.tracer.Replay(c.Log, l.position)
	}
	start, end := c.Log.Rows(int32(l.position))
	lastRow := make(map[int32]int, len(l.met))
	for row := end - 1; row >= start && len(lastRow) < len(l.met); row-- {
		for _, skill := range c.skills.of(row) {
			lastRow[skill] = max(lastRow[skill], row)
		}
	}
	clock := func(row int) int { return row }
	if c.Log.Time != nil {
		clock = func(row int) int { return dayOf(c.Log.Time[row]) }
		l.Day = clock(end - 1)
	}

	all := state.WithTarget(c.target()).Standings(time.Time{}, c.skills.ids(l.met)...)
	order := weakestFirst(each(all, func(s live.Standing) float32 { return s.Mastery }))
	l.standings = standings{
		Skill:   each(order, func(i int) int32 { return l.met[i] }),
		Mastery: each(order, func(i int) int { return inPercent(all[i].Mastery) }),
		Tried:   each(order, func(i int) int { return all[i].Answers }),
		Passed:  each(order, func(i int) int { return all[i].Right }),
		Idle:    each(order, func(i int) int { return clock(end-1) - clock(lastRow[l.met[i]]) }),
		Due:     each(order, func(i int) int { return daysUntilDue(all[i], l.Day) }),
	}
	if l.Heat != nil && c.tracer.Timed() {
		l.Curves = c.forgetting(l, state)
	}
}

func (r Report) target() float64 { return cmp.Or(r.Target, live.DefaultTarget) }

func daysUntilDue(s live.Standing, from int) int {
	switch s.Due {
	case live.DueNow:
		return dueNow
	case live.DueNever:
		return dueNever
	}
	return dayOf(s.DueAt.UnixMilli()) - from
}

// weakestFirst returns the positions of the masteries, in order.
func weakestFirst(mastery []float32) []int {
	order := make([]int, len(mastery))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(mastery[a], mastery[b]), a-b) })
	return order
}

// dayOf counts whole days from 1970 in UTC, or from the start of a log whose times are not dates.
func dayOf(milliseconds int64) int {
	return int(math.Floor(float64(milliseconds) / float64(day.Milliseconds())))
}
