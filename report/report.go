package report

import (
	"context"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Limits bound a report's time and size, however large the log.
type Limits struct {
	// Past so many learners, answers, or pairs of a learner and a skill, the page holds a random sample.
	Learners, Answers, Standings int
	// Cells are shared out among the learners' heat maps.
	Cells int
}

// Brief suits the report that training leaves, and Thorough one that was asked for.
var (
	Brief    = Limits{Learners: 2000, Answers: 60_000, Standings: 20_000, Cells: 24_000}
	Thorough = Limits{Learners: 20_000, Answers: 10_000_000, Standings: 1_000_000, Cells: 3_200_000}
)

// Report is a model and a log to write about.
type Report struct {
	Model *model.Model
	Log   *data.Log
	// Source names the log.
	Source string
	Limits Limits
	// Target is the mastery at which a skill is due for practice. Zero stands for live.DefaultTarget.
	Target float64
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
	Notices []string
	// Class is nil where there is no mastery.
	Class *overview
	// Numbers is what the script draws, packed.
	Numbers           template.HTML
	Rankings          []*figure
	Listed, AllSkills int
	Quality           quality
	Details           []string
}

// Write makes the page. It names learners, so only its owner may read the file.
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
	skills := r.newSyllabus()
	if !r.Model.Windowed() {
		if page.Class, err = r.survey(ctx, skills, asked); err != nil {
			return err
		}
	}
	page.Rankings = r.rankings(skills.all, page.Class != nil)
	drawn := r.newNumbers(skills.all, page.Class)
	page.Listed, page.AllSkills = len(drawn.Skills), len(skills.all)
	if page.Numbers, err = drawn.pack(); err != nil {
		return err
	}
	text, err := execute("report.html", page)
	if err != nil {
		return err
	}
	return atomicfile.WritePrivate(path, text)
}

func (r Report) findLearners() (positions []int, err error) {
	for _, id := range r.Learners {
		position := r.Log.Find(id)
		if position < 0 {
			return nil, fmt.Errorf("there is no learner %q in %s; its ids look like %q", id, r.Source,
				r.Log.Learners[0])
		}
		if !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
	}
	return positions, nil
}

func (r Report) notices() (notices []string) {
	if r.Model.Training.Interrupted {
		notices = append(notices, "Note: "+model.InterruptedNote()+".")
	}
	if unknown := r.Model.Skills.Unknown(r.Log.Skills); len(unknown) > 0 {
		notices = append(notices, fmt.Sprintf(
			"The model never met %s of this log's %s in training. It takes those to be of average difficulty.",
			count(len(unknown)), countOf(len(r.Log.Skills), "skill")))
	}
	return notices
}

func (r Report) details() []string {
	var settings []string
	definition, _ := model.Lookup(r.Model.Config.Model) // the model has been built from it
	for _, s := range definition.Has() {
		settings = append(settings, s.Name+" "+strconv.FormatFloat(s.Of(r.Model.Config), 'f', -1, 64))
	}
	return append(strings.Split(r.Log.Summary.Long(), "\n"), "model     "+r.Model.Config.Model,
		"settings  "+strings.Join(settings, ", "))
}

// IsBrief says that asking for a report would give a fuller one.
func (c content) IsBrief() bool { return c.Limits == Brief }
