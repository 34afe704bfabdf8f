package report

import (
	"context"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/live"
	"cldkt-gpu/report/chart"
)

// networkCost is about how many times dearer a mastery is for a model with no curve.
const networkCost = 2

// class is a report whose model can trace mastery.
type class struct {
	Report
	tracer *live.Model
	skills *syllabus
}

// overview is the part of the page that needs mastery.
type overview struct {
	// Learners has those in most need first. The page opens on first, if there is one.
	Learners []*learner
	first    *learner
	Spread   *figure
}

// survey follows every learner of the page. It returns nil if none of them met a skill.
func (r Report) survey(ctx context.Context, skills *syllabus, asked []int) (*overview, error) {
	tracer, err := live.ForMastery(r.Model)
	if err != nil {
		return nil, err
	}
	c := class{r, tracer, skills}
	learners := c.enrol(asked)
	columns := c.affordableColumns(learners)
	parallel.Do(len(learners), func(i int) {
		switch {
		case ctx.Err() != nil:
		case i < len(asked):
			c.trace(learners[i], heatColumns)
		default:
			c.trace(learners[i], columns)
		}
	})
	ranked := slices.DeleteFunc(slices.Clone(learners), func(l *learner) bool { return len(l.Skill) == 0 })
	if ctx.Err() != nil || len(ranked) == 0 {
		return nil, ctx.Err()
	}
	o := &overview{Learners: learners}
	if len(asked) > 0 {
		o.first = learners[0]
	}
	slices.SortFunc(learners, func(a, b *learner) int { return a.position - b.position })
	for i, key := range chart.Distinct(each(learners, func(l *learner) string { return r.Log.Learners[l.position] })) {
		learners[i].Key = key
	}
	c.judge(learners)
	o.Spread = spreadFigure(ranked, len(learners) < len(r.Log.Learners))
	return o, nil
}

// enrol takes the learners asked for, and then others at random until a limit is reached. It passes over
// nobody, which would favour short histories.
func (c class) enrol(asked []int) (learners []*learner) {
	others := rand.New(rand.NewPCG(uint64(c.Model.Config.Seed), 0)).Perm(len(c.Log.Learners))
	others = slices.DeleteFunc(others, func(position int) bool { return slices.Contains(asked, position) })
	answers, standings, lastMetBy := 0, 0, make([]*learner, len(c.skills.all))
	for taken, position := range slices.Concat(asked, others) {
		if taken >= len(asked) && (taken >= c.Limits.Learners || answers >= c.Limits.Answers ||
			standings >= c.Limits.Standings) {
			break
		}
		l := &learner{position: position}
		for row, end := c.Log.Rows(int32(position)); row < end; row++ {
			l.add(c.Log.Outcome[row])
			for _, skill := range c.skills.of(row) {
				if lastMetBy[skill] != l {
					lastMetBy[skill] = l
					l.met = append(l.met, skill)
				}
			}
		}
		learners = append(learners, l)
		answers += l.Answers
		standings += len(l.met)
	}
	return learners
}

// affordableColumns is how many columns everyone's heat map may have, or 0 if too few to show anything.
func (c class) affordableColumns(learners []*learner) int {
	const fewest = 6
	rows, cells := 1, c.Limits.Cells
	for _, l := range learners {
		rows += min(len(l.met), heatRows)
	}
	if c.Model.Curve == nil {
		cells /= networkCost
	}
	if cells/rows < fewest {
		return 0
	}
	return min(cells/rows, heatColumns)
}

func spreadFigure(learners []*learner, sampled bool) *figure {
	whose := countOf(len(learners), "learner")
	if sampled {
		whose = "A random sample of " + whose
	}
	return newFigure("class-mastery", chart.Histogram{Percents: each(learners, func(l *learner) int { return l.Mean }),
		Frame: chart.Frame{Title: "Learners by mean mastery", Subtitle: []string{whose},
			X: "Mean mastery of the skills practised", Y: "Learners"}},
		"Each learner counts once, as of their last answer.")
}
