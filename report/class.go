package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/live"
	"cldkt-gpu/report/chart"
)

var bandNames = [...]string{"under 20%", "20–40%", "40–60%", "60–80%", "80% and over"}

// enoughLearners keeps a skill that a handful of learners met from heading the class's weakest.
const enoughLearners = 10

// class is a report whose model can trace mastery.
type class struct {
	Report
	tracer *live.Model
}

// overview is the part of the page that needs mastery.
type overview struct {
	Spread, Weakest *figure
	// Sampled counts the learners behind the figures, and Ranked those among them who met a skill.
	Sampled, Ranked int
	// Shown is the learners who have their own figures, the weakest first. The page opens on First.
	Shown []*learner
	First *learner
}

func (c class) survey(ctx context.Context, asked []int, skills []*tally) (*overview, error) {
	sample := c.sample()
	ranked, err := c.traceAll(ctx, sample)
	if err != nil {
		return nil, err
	}
	ranked = slices.DeleteFunc(ranked, func(l *learner) bool { return len(l.standings) == 0 })
	weakestFirst := func(a, b *learner) int { return cmp.Compare(a.Mastery, b.Mastery) }
	slices.SortStableFunc(ranked, weakestFirst)
	o := &overview{Sampled: len(sample), Ranked: len(ranked)}
	if len(ranked) > 0 {
		whose := countOf(len(ranked), "learner")
		if len(sample) < len(c.Log.Learners) {
			whose = "A random sample of " + whose
		}
		o.Spread, o.Weakest = spreadFigure(ranked, whose), c.weakestFigure(ranked, skills, whose)
	}

	if o.Shown, err = c.traceAll(ctx, asked); err != nil {
		return nil, err
	}
	for _, l := range c.choose(ranked) {
		if !slices.Contains(asked, l.Position) {
			o.Shown = append(o.Shown, l)
		}
	}
	if len(asked) > 0 {
		o.First = o.Shown[0]
	} else if len(o.Shown) > 0 {
		o.First = slices.MaxFunc(o.Shown, func(a, b *learner) int { return cmp.Compare(a.Answers, b.Answers) })
	}
	slices.SortStableFunc(o.Shown, weakestFirst)
	return o, each(ctx, len(o.Shown), func(i int) error { return c.draw(o.Shown[i]) })
}

// sample draws learners at random until a limit is reached. It passes over nobody, which would favour
// short histories.
func (c class) sample() []int {
	order, answers := rand.New(rand.NewPCG(uint64(c.Model.Config.Seed), 0)).Perm(len(c.Log.Learners)), 0
	for taken, position := range order {
		if taken == c.Limits.Learners || answers >= c.Limits.Answers {
			return order[:taken]
		}
		answers += int(c.Log.Start[position+1] - c.Log.Start[position])
	}
	return order
}

// choose takes half of the learners to show from the weakest, and the rest evenly from there to the top.
func (c class) choose(ranked []*learner) []*learner {
	if len(ranked) <= max(c.Limits.WholeClass, c.Limits.Shown) {
		return ranked
	}
	weakest := c.Limits.Shown / 2
	chosen, others, wanted := slices.Clone(ranked[:weakest]), ranked[weakest:], c.Limits.Shown-weakest
	for i := range wanted {
		chosen = append(chosen, others[(i+1)*len(others)/wanted-1])
	}
	return chosen
}

func (c class) traceAll(ctx context.Context, positions []int) ([]*learner, error) {
	learners := make([]*learner, len(positions))
	return learners, each(ctx, len(positions), func(i int) error {
		learners[i] = c.trace(positions[i])
		return nil
	})
}

func (c class) trace(position int) *learner {
	state := c.tracer.Replay(c.Log, position)
	l := &learner{Position: position, Name: c.Log.Learners[position], Answers: state.Answers()}
	l.standings = state.Review(time.Time{}, len(c.Log.Skills))
	for _, s := range l.standings {
		l.Mastery += float64(s.Mastery)
	}
	l.Mastery /= float64(len(l.standings))
	return l
}

// each runs tasks on every core, and skips those left once the context ends.
func each(ctx context.Context, tasks int, do func(task int) error) error {
	failures := make([]error, tasks)
	parallel.Do(tasks, func(task int) {
		if ctx.Err() == nil {
			failures[task] = do(task)
		}
	})
	return errors.Join(append(failures, ctx.Err())...)
}

func spreadFigure(learners []*learner, whose string) *figure {
	histogram := chart.Histogram{Frame: chart.Frame{Title: "Learners by mean mastery", Subtitle: []string{whose},
		X: "Mean mastery of the skills practised", Y: "Learners", Width: chart.Half}}
	for _, l := range learners {
		histogram.Values = append(histogram.Values, l.Mastery)
	}
	return newFigure("class-mastery", histogram, "Each learner counts once, as of their last answer.")
}

// weakestFigure also adds the learners' mastery to the skills' tallies.
func (c class) weakestFigure(learners []*learner, skills []*tally, whose string) *figure {
	byID := make(map[string]*tally, len(skills))
	for _, t := range skills {
		byID[t.id] = t
	}
	for _, l := range learners {
		for _, s := range l.standings {
			t := byID[s.Skill]
			if t == nil { // the log names only the item, and the model supplied its skill
				continue
			}
			t.bands[max(0, min(int(s.Mastery*float32(len(t.bands))), len(t.bands)-1))]++
			t.traced++
			t.mastery += float64(s.Mastery)
		}
	}
	shown, which := lowest(skills, (*tally).meanMastery, func(t *tally) int { return t.traced }, enoughLearners, "skill", "learner")
	bars := chart.Bars{Parts: bandNames[:], Frame: chart.Frame{Title: "Mastery by skill, weakest first", Subtitle: []string{which + ". " + whose + "."},
		X: "Share of the learners who practised the skill", Width: chart.Full}}
	for _, t := range shown {
		bar := chart.Bar{Name: c.skillName(t.id), Note: fmt.Sprintf("mean %s, %s", percent(t.meanMastery()), countOf(t.traced, "learner"))}
		for _, n := range t.bands {
			bar.Shares = append(bar.Shares, float64(n)/float64(t.traced))
		}
		bars.Bars = append(bars.Bars, bar)
	}
	return newFigure("class-skills", bars, "The paler a bar, the more learners need that skill again.").wide()
}
