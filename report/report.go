package report

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Limits bound a report's time and size, however large the log.
type Limits struct {
	// The class overview traces a random sample of at most this many learners and answers.
	Learners, Answers int
	// A class of up to WholeClass learners all get their own figures. Of a larger one, Shown do.
	WholeClass, Shown int
}

// Brief suits the report that training leaves, and Thorough one that was asked for.
var (
	Brief    = Limits{Learners: 1000, Answers: 50_000, WholeClass: 40, Shown: 8}
	Thorough = Limits{Learners: 20_000, Answers: 2_000_000, WholeClass: 200, Shown: 60}
)

// Report is a model and a log to write about.
type Report struct {
	Model *model.Model
	Log   *data.Log
	// Source names the log.
	Source string
	Limits Limits
	// Learners are shown whatever the limits, and the page opens on the first.
	Learners []string
	// Folds, if given, are the runs of a cross-validation. Model is the first's.
	Folds []Run
	// Backend scores the log, unless it is the training log, whose test figures the model holds.
	Backend ops.Backend
	// IncludeFitted scores the answers that the model was fitted on too.
	IncludeFitted bool
}

// content is what the page's template reads.
type content struct {
	Report
	Tiles   []tile
	Notices []string
	// Class is nil for a model without mastery.
	Class    *overview
	Rankings rankings
	Quality  quality
	Details  []string
}

type tile struct{ Name, Value, Note string }

// Write makes the page.
func (r Report) Write(ctx context.Context, path string) error {
	asked, err := r.findLearners()
	if err != nil {
		return err
	}
	if err := r.Model.Accepts(r.Log); err != nil {
		return err
	}
	page := content{Report: r, Notices: r.notices(), Details: r.details()}
	if page.Quality, err = r.measure(); err != nil {
		return err
	}
	skills, items := tallyAnswers(r.Log)
	page.Rankings = r.rank(skills, items)
	if !r.Model.Windowed() {
		tracer, err := live.ForMastery(r.Model)
		if err != nil {
			return err
		}
		if page.Class, err = (class{r, tracer}).survey(ctx, asked, skills); err != nil {
			return err
		}
	}
	page.Rankings.Skills = r.skillTable(skills)
	summary := r.Log.Summary
	page.Tiles = []tile{
		{"Learners", count(summary.Learners), "median " + countOf(summary.History.Median, "answer")},
		{"Skills", count(summary.Skills), countOf(summary.Items, "item")},
		{"Answers", count(summary.Answers), percent(summary.ShareCorrect) + " right"},
		page.Quality.Headline,
	}
	return writePage(path, "report.html", page)
}

func (r Report) findLearners() (positions []int, err error) {
	for _, id := range r.Learners {
		position := r.Log.Find(id)
		if position < 0 {
			return nil, fmt.Errorf("there is no learner %q in %s; its ids look like %q", id, r.Source, r.Log.Learners[0])
		}
		if !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
	}
	return positions, nil
}

func (r Report) notices() (notices []string) {
	if r.Model.Training.Interrupted {
		notices = append(notices, "Note: "+model.InterruptedNote+".")
	}
	if unknown := r.Model.Skills.Unknown(r.Log.Skills); len(unknown) > 0 {
		notices = append(notices, fmt.Sprintf("The model never met %s of this log's %s in training. It takes those to be of average difficulty.",
			count(len(unknown)), countOf(len(r.Log.Skills), "skill")))
	}
	return notices
}

func (r Report) details() []string {
	var settings []string
	for _, s := range model.Settings {
		settings = append(settings, s.Name+" "+strconv.FormatFloat(s.Of(r.Model.Config), 'f', -1, 64))
	}
	return append(strings.Split(r.Log.Summary.Long(), "\n"), "model     "+r.Model.Config.Model, "settings  "+strings.Join(settings, ", "))
}

// skillName is a skill as readers know it. The id stays, since two skills may share a name.
func (r Report) skillName(id string) string {
	for _, summary := range []*data.Summary{&r.Log.Summary, &r.Model.Data} {
		if name := summary.SkillName(id); name != id {
			return name + " (" + id + ")"
		}
	}
	return plainName("Skill", id)
}

// plainName says what a bare number is, so that an axis of ids does not read as a scale.
func plainName(kind, id string) string {
	if strings.Trim(id, "0123456789") == "" {
		return kind + " " + id
	}
	return id
}
