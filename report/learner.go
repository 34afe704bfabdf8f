package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/report/chart"
)

const (
	heatRows, heatColumns = 20, 80
	reviewRows            = 8
	forgettingCurves      = 5
	day                   = 24 * time.Hour
)

// daysAway is where forgetting curves are read, closer together where they fall fastest.
var daysAway = []float64{0, 0.02, 0.1, 0.25, 0.5, 1, 2, 3, 5, 7, 10, 14, 21, 30}

// learner is one learner as of their last answer.
type learner struct {
	Position, Answers int
	Name              string
	// Mastery is the mean over standings, which has the skills met, the weakest first.
	Mastery   float64
	standings []live.Standing

	// Weakest names a skill, and Part is their own figures as gzipped HTML in base 64. Only a learner
	// who is shown has them.
	Weakest, Part string
}

// draw fills in a learner's part of the page.
func (c class) draw(l *learner) error {
	var part struct {
		HeatMap, Forgetting *figure
		Review              Table
		HasTime             bool
	}
	if part.HasTime = c.Log.Time != nil; len(l.standings) > 0 {
		l.Weakest = c.skillName(l.standings[0].Skill)
		heat, state := c.heatMap(l)
		part.HeatMap = newFigure("mastery-"+l.Name, heat, "Each column is the learner's mastery just after an answer. Darker is stronger. Marks show what was practised.").wide()
		part.Review = c.review(l, state)
		if c.tracer.Timed() {
			part.Forgetting = newFigure("forgetting-"+l.Name, c.forgetting(l, state),
				"The model's forecast for the weakest skills. It falls only as far as the training log shows forgetting.")
		}
	}
	html, err := execute("learner.html", part)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err = zipper.Write(html)
	err = errors.Join(err, zipper.Close())
	l.Part = base64.StdEncoding.EncodeToString(packed.Bytes())
	return err
}

// heatSkills picks the skills to review and then the most practised, in the order they were first met.
func (c class) heatSkills(l *learner) (skills []string) {
	standings, wanted := slices.Clone(l.standings), map[string]bool{}
	slices.SortStableFunc(standings[min(reviewRows, len(standings)):], func(a, b live.Standing) int { return cmp.Compare(b.Answers, a.Answers) })
	for _, s := range standings[:min(heatRows, len(standings))] {
		wanted[s.Skill] = true
	}
	for row := c.Log.Start[l.Position]; row < c.Log.Start[l.Position+1] && len(wanted) > 0; row++ {
		for _, skill := range c.Log.SkillsOf(int(row)) {
			if id := c.Log.Skills[skill]; wanted[id] {
				skills = append(skills, id)
				delete(wanted, id)
			}
		}
	}
	return skills
}

// heatMap walks a learner's whole history, as the paper's Fig. 7 does, and returns their final state too.
func (c class) heatMap(l *learner) (chart.HeatMap, *live.Learner) {
	skills, state := c.heatSkills(l), c.tracer.NewLearner()
	start, stride := int(c.Log.Start[l.Position]), (l.Answers+heatColumns-1)/heatColumns
	// through counts the answers up to the end of a column.
	through := func(column int) int { return min((column+1)*stride, l.Answers) }
	about := countOf(l.Answers, "answer") + ", " + countOf(len(l.standings), "skill")
	if len(skills) < len(l.standings) {
		about += fmt.Sprintf(". Shown: the %d weakest skills and the %d most practised of the rest", reviewRows, len(skills)-reviewRows)
	}
	if stride > 1 {
		about += fmt.Sprintf(". A column spans %d answers", stride)
	}
	heat := chart.HeatMap{Scale: "Mastery",
		Frame: chart.Frame{Title: "Mastery over time: " + plainName("Learner", l.Name), Subtitle: []string{about}, X: "Answers given", Width: chart.Full},
		Column: func(column int) string {
			if c.Log.Time == nil {
				return count(through(column))
			}
			return count(through(column)) + "\n" + c.date(time.UnixMilli(c.Log.Time[start+through(column)-1]))
		}}
	for _, skill := range skills {
		heat.Rows = append(heat.Rows, c.skillName(skill))
	}
	for column := 0; column*stride < l.Answers; column++ {
		from, to := start+column*stride, start+through(column)
		state.ObserveRows(c.Log, from, to)
		cells := make([]chart.Cell, len(skills))
		for i, mastery := range state.Mastery(time.Time{}, skills...) {
			cells[i].Value = float64(mastery)
		}
		for row := from; row < to; row++ {
			for _, skill := range c.Log.SkillsOf(row) {
				if i := slices.Index(skills, c.Log.Skills[skill]); i >= 0 {
					cells[i].Mark = markAfter(cells[i].Mark, c.Log.Outcome[row])
				}
			}
		}
		heat.Cells = append(heat.Cells, cells)
	}
	return heat, state
}

// markAfter is a cell's mark once it holds one more answer.
func markAfter(before chart.Mark, outcome data.Outcome) chart.Mark {
	mark := chart.Wrong
	if outcome == data.Right {
		mark = chart.Right
	}
	if before != chart.Unmarked && before != mark {
		return chart.Mixed
	}
	return mark
}

func (c class) date(at time.Time) string {
	if c.Log.Summary.RelativeTimes {
		return "day " + count(int(at.UnixMilli()/day.Milliseconds())+1)
	}
	return at.UTC().Format("2 Jan 2006")
}

func (c class) review(l *learner, state *live.Learner) Table {
	table := Table{Header: []string{"Skill", "Mastery", "Answers"}}
	if c.tracer.Timed() {
		table.Header = append(table.Header, "Last practised", "A week later")
	}
	for _, s := range l.standings[:min(reviewRows, len(l.standings))] {
		row := []string{c.skillName(s.Skill), percent(float64(s.Mastery)), count(s.Answers)}
		if c.tracer.Timed() {
			row = append(row, c.date(s.Last), percent(float64(state.Mastery(state.Last().Add(7*day), s.Skill)[0])))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (c class) forgetting(l *learner, state *live.Learner) chart.Lines {
	curves := chart.Lines{Unit: true, WholeX: true, Frame: chart.Frame{Title: "Forgetting curves: " + plainName("Learner", l.Name),
		Subtitle: []string{"From the last answer, on " + c.date(state.Last())}, X: "Days without practice", Y: "Mastery", Width: chart.Half}}
	for _, s := range l.standings[:min(forgettingCurves, len(l.standings))] {
		line := chart.Line{Name: c.skillName(s.Skill)}
		for _, days := range daysAway {
			at := state.Last().Add(time.Duration(days * float64(day)))
			line.Points = append(line.Points, chart.Point{X: days, Y: float64(state.Mastery(at, s.Skill)[0])})
		}
		curves.Lines = append(curves.Lines, line)
	}
	return curves
}
