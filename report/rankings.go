package report

import (
	"cmp"
	"fmt"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/report/chart"
)

const (
	rankedRows = 15
	// These keep a skill or item that a handful of learners met from heading a ranking.
	enoughAnswers, enoughLearners = 30, 10
)

var bandNames = [...]string{"under 20%", "20–40%", "40–60%", "60–80%", "80% and over"}

// contender is a skill or an item in a ranking, by its position.
type contender struct {
	position, evidence int
	score              float64
}

// lowest returns those with the lowest scores among those with enough evidence, and says which were
// ranked. In a small log the bar drops, until the best-known few (or half) clear it.
func lowest(all []contender, enough int, noun, unit string) ([]contender, string) {
	evidence := slices.DeleteFunc(each(all, func(c contender) int { return c.evidence }),
		func(n int) bool { return n == 0 })
	if len(evidence) == 0 {
		return nil, ""
	}
	slices.Sort(evidence)
	enough = min(enough, evidence[len(evidence)-1-min((len(evidence)-1)/2, 4*rankedRows)])
	known := slices.DeleteFunc(slices.Clone(all), func(c contender) bool { return c.evidence < enough })
	slices.SortFunc(known, func(a, b contender) int {
		return cmp.Or(cmp.Compare(a.score, b.score), b.evidence-a.evidence, a.position-b.position)
	})
	shown := known[:min(len(known), rankedRows)]
	switch {
	case len(shown) == len(all):
		return shown, "Every " + noun
	case len(known) == len(all):
		return shown, fmt.Sprintf("%d of %s", len(shown), countOf(len(all), noun))
	}
	return shown, fmt.Sprintf("%d of the %s with at least %s", len(shown), countOf(len(known), noun),
		countOf(enough, unit))
}

// rankings draws the weakest skills and the hardest skills and items.
func (r Report) rankings(skills []*skill, withMastery bool) (figures []*figure) {
	if withMastery {
		figures = append(figures, weakestFigure(skills))
	}
	if !r.Log.Summary.ItemsAsSkills {
		figures = append(figures, hardestFigure("skill", each(skills, func(s *skill) tally { return s.tally }),
			func(i int) string { return skills[i].Name }))
	}
	items := make([]tally, len(r.Log.Items))
	for row, item := range r.Log.Item {
		if item != data.None {
			items[item].add(r.Log.Outcome[row])
		}
	}
	figures = append(figures, hardestFigure("item", items, func(i int) string {
		return plainName("Item", r.Log.Items[i])
	}))
	return slices.DeleteFunc(figures, func(f *figure) bool { return f == nil })
}

func hardestFigure(noun string, tallies []tally, name func(int) string) *figure {
	all := make([]contender, len(tallies))
	for i, t := range tallies {
		all[i] = contender{i, t.Answers, float64(t.Right) / float64(t.Answers)}
	}
	shown, which := lowest(all, enoughAnswers, noun, "answer")
	if len(shown) == 0 {
		return nil
	}
	bars := chart.Bars{
		Frame: chart.Frame{Title: "Hardest " + noun + "s", Subtitle: []string{which}, X: "Share answered wrong"},
	}
	for _, c := range shown {
		bars.Bars = append(bars.Bars, chart.Bar{Name: name(c.position), Shares: []float64{1 - c.score},
			Note: percent(1-c.score) + " of " + count(c.evidence)})
	}
	return newFigure("hardest-"+noun+"s", bars, "Counted from every answer in the log, without the model. What "+
		"only strong learners reach may be harder than it looks.")
}

func weakestFigure(skills []*skill) *figure {
	all := make([]contender, len(skills))
	for i, s := range skills {
		all[i] = contender{i, s.Learners, float64(s.sum) / float64(s.Learners)}
	}
	shown, which := lowest(all, enoughLearners, "skill", "learner")
	bars := chart.Bars{Parts: bandNames[:], Frame: chart.Frame{Title: "Mastery by skill, weakest first",
		Subtitle: []string{which}, X: "Share of its learners"}}
	for _, c := range shown {
		s := skills[c.position]
		shares := each(s.Bands[:], func(n int) float64 { return float64(n) / float64(s.Learners) })
		bars.Bars = append(bars.Bars,
			chart.Bar{Name: s.Name, Shares: shares, Note: fmt.Sprintf("mean %d%%", s.Mastery)})
	}
	return newFigure("class-skills", bars, "The paler a bar, the more learners need that skill again.")
}
