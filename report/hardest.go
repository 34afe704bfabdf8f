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
	// enoughAnswers keeps a skill or item that a handful of learners met from heading a ranking.
	enoughAnswers = 30
	listedSkills  = 1000
)

// tally is what is known of one skill or item.
type tally struct {
	id              string
	answers, rights int
	// The traced learners who met the skill: their number in each band of mastery, and its sum.
	bands   [len(bandNames)]int
	traced  int
	mastery float64
}

func (t *tally) add(outcome data.Outcome) {
	t.answers++
	if outcome == data.Right {
		t.rights++
	}
}

func (t *tally) shareRight() float64  { return float64(t.rights) / float64(t.answers) }
func (t *tally) meanMastery() float64 { return t.mastery / float64(t.traced) }

// tallyAnswers returns a tally for each of the log's skills and items, in the log's order.
func tallyAnswers(log *data.Log) (skills, items []*tally) {
	blank := func(ids []string) (tallies []*tally) {
		for _, id := range ids {
			tallies = append(tallies, &tally{id: id})
		}
		return tallies
	}
	skills, items = blank(log.Skills), blank(log.Items)
	for answer, outcome := range log.Outcome {
		for _, skill := range log.SkillsOf(answer) {
			skills[skill].add(outcome)
		}
		if log.Item != nil && log.Item[answer] != data.None {
			items[log.Item[answer]].add(outcome)
		}
	}
	return skills, items
}

// lowest returns the tallies with the lowest scores among those with enough evidence, and says which
// were ranked. In a small log the bar drops, until the best-known few (or half) clear it.
func lowest(tallies []*tally, score func(*tally) float64, evidence func(*tally) int, enough int, noun, unit string) ([]*tally, string) {
	known := slices.DeleteFunc(slices.Clone(tallies), func(t *tally) bool { return evidence(t) == 0 })
	if len(known) == 0 {
		return nil, ""
	}
	slices.SortStableFunc(known, func(a, b *tally) int { return cmp.Compare(evidence(b), evidence(a)) })
	enough, all := min(enough, evidence(known[min((len(known)-1)/2, 4*rankedRows)])), len(tallies)
	known = slices.DeleteFunc(known, func(t *tally) bool { return evidence(t) < enough })
	slices.SortStableFunc(known, func(a, b *tally) int { return cmp.Compare(score(a), score(b)) })
	shown := known[:min(len(known), rankedRows)]
	switch {
	case len(shown) == all:
		return shown, "Every " + noun
	case len(known) == all:
		return shown, fmt.Sprintf("%d of %s", len(shown), countOf(all, noun))
	}
	return shown, fmt.Sprintf("%d of the %s with at least %s", len(shown), countOf(len(known), noun), countOf(enough, unit))
}

// rankings is the part of the page that counts answers.
type rankings struct {
	Figures []*figure
	Skills  Table
}

func (r Report) rank(skills, items []*tally) (ranked rankings) {
	hardest := func(noun string, tallies []*tally, name func(string) string) {
		shown, which := lowest(tallies, (*tally).shareRight, func(t *tally) int { return t.answers }, enoughAnswers, noun, "answer")
		bars := chart.Bars{Frame: chart.Frame{Title: "Hardest " + noun + "s", Subtitle: []string{which}, X: "Share answered wrong", Width: chart.Half}}
		for _, t := range shown {
			wrong := 1 - t.shareRight()
			bars.Bars = append(bars.Bars, chart.Bar{Name: name(t.id), Shares: []float64{wrong}, Note: percent(wrong) + " of " + count(t.answers)})
		}
		if len(shown) > 0 {
			ranked.Figures = append(ranked.Figures, newFigure("hardest-"+noun+"s", bars, "Beside each bar: the share wrong, and the number of answers."))
		}
	}
	if !r.Log.Summary.ItemsAsSkills {
		hardest("skill", skills, r.skillName)
	}
	hardest("item", items, func(id string) string { return plainName("Item", id) })
	return ranked
}

// skillTable lists the most answered skills, the hardest first.
func (r Report) skillTable(skills []*tally) Table {
	skills = slices.Clone(skills)
	slices.SortStableFunc(skills, func(a, b *tally) int { return cmp.Compare(b.answers, a.answers) })
	skills = skills[:min(len(skills), listedSkills)]
	slices.SortStableFunc(skills, func(a, b *tally) int { return cmp.Compare(a.shareRight(), b.shareRight()) })
	table := Table{Header: []string{"Skill", "Answers", "Right", "Mean mastery"}}
	if r.Model.Windowed() {
		table.Header = table.Header[:3]
	}
	for _, t := range skills {
		row := []string{r.skillName(t.id), count(t.answers), percent(t.shareRight()), percent(t.meanMastery())}
		table.Rows = append(table.Rows, row[:len(table.Header)])
	}
	return table
}
