package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/internal/chunked"
)

// Findings is what shows only once all of a log's files are read.
type Findings struct {
	Habits
	// Source names the files.
	Source string
	// Rows counts all that were read, those in LeftOut too.
	Rows, PartialScores int
	LeftOut             map[Reason]int
	Notes               []string
	// Taken says of each row of data whether it became a Row. It is empty without Options.MapRows.
	Taken chunked.List[bool]

	// Times, in Unix milliseconds, and Orders have an element for each Row, or none at all.
	Times  chunked.List[float64]
	Orders chunked.List[int64]
	// HasOrder says that some row has an order, and OrderIsID that rows which share one are one event.
	HasOrder, OrderIsID bool
	// IfUnsorted is the error to give should the times jump up and down, as durations would.
	IfUnsorted error

	// ItemSkills holds, by item, the cells that tables of questions give.
	ItemSkills map[string]string
	// HasFolds says that there is a column of folds, and FoldFault why it cannot be used.
	HasFolds  bool
	FoldFault string
	// Numbered says that learners have no ids, only their places in a file.
	Numbered bool

	ownSeparator string // the format's
}

// Finish completes the Findings.
func (r *Reader) Finish() error {
	l := r.layout
	// A file of answers whose columns went unrecognised must not pass for a table of questions.
	if r.questionsLayout != nil && (l == nil || l.has(skillRole)) {
		return fmt.Errorf("%s: no column for the learner or the outcome, and no other file needs its items' skills; "+
			"name yours with --columns user=NAME,correct=NAME", r.questionsFile)
	}
	if l == nil {
		return errors.New("the files hold no answers, only tables of questions")
	}
	r.Source = strings.Join(r.files, ", ")
	if l.noSkillColumn != nil && r.questionsLayout == nil {
		return fmt.Errorf("%s: %w", r.Source, l.noSkillColumn)
	}
	r.Format, r.Columns, r.Notes = l.format.name, r.columnsUsed(), slices.Clone(l.notes)
	r.Spelling.PassScore, r.PartialScores = r.grader.pass, r.grader.partial
	r.HasFolds = l.has(foldRole)
	r.Numbered, r.ownSeparator = l.format.numbered, l.format.separator
	orderName := plainName(l.name(orderRole))
	r.OrderIsID = strings.HasSuffix(orderName, "id") || orderName == "actionnum"
	if !r.clock.present() {
		r.clock = clock{}
		return nil
	}
	return r.finishTimes()
}

func (r *Reader) finishTimes() error {
	c, name := &r.clock, r.layout.name(timeRole)
	if err := c.resolve(); err != nil {
		return err
	}
	r.Spelling.TimeUnit, r.Spelling.DateOrder, r.RelativeTimes, r.CoarseTimes = c.unit, c.order, c.relative, !c.tellsAttemptsApart()
	r.Times, c.times = c.times, chunked.List[float64]{}
	if !c.unitAssumed {
		return nil
	}
	r.Notes = append(r.Notes, fmt.Sprintf("the times are not dates, so their unit is taken to be %q; for another, give --time-unit s, ms, us or ns", c.unit))
	// Small numbers in a column called "time" are more often how long an answer took than when it was given.
	const longestDuration = 1e6
	if _, asked := r.options.Columns[timeRole.String()]; !asked && plainName(name) == "time" && c.greatest.value < longestDuration {
		r.IfUnsorted = fmt.Errorf("the column %s could hold durations, not times: give --columns time=none if it does, "+
			"or --columns time=%s to sort by it", Quote(name), name)
	}
	return nil
}

func (r *Reader) columnsUsed() map[string]string {
	columns := map[string]string{}
	for role := range roleCount {
		switch {
		case role == skillRole && r.questionsLayout != nil:
			columns[role.String()] = r.questionsLayout.name(role)
		case r.layout.refused[role]:
			columns[role.String()] = None
		case role == orderRole && !r.HasOrder:
		case r.layout.has(role):
			columns[role.String()] = r.layout.name(role)
		}
	}
	return columns
}

// SplitSkills decides what stands between the skills of a cell, from all the distinct cells, and notes
// it in the Spelling. It returns the function that splits one.
func (r *Reader) SplitSkills(cells []string) func(cell string) []string {
	trained := r.options.Trained
	separator := cmp.Or(r.ownSeparator, trained.Spelling.SkillSeparator)
	if trained.Format == r.Format {
		separator = trained.Spelling.SkillSeparator
	}
	separator = cmp.Or(r.options.Spelling.SkillSeparator, separator)
	if separator == "" && trained.Format == "" {
		var doubt string
		if separator, doubt = inferSeparator(cells); doubt != "" {
			r.Notes = append(r.Notes, doubt)
		}
	}
	r.Spelling.SkillSeparator = separator
	for i := 0; i < len(cells) && r.Spelling.SkillSeparator == ""; i++ {
		if _, isList := bracketedList(cells[i]); !isList {
			r.Spelling.SkillSeparator = separatorIn(cells[i])
		}
	}
	return func(cell string) []string { return SplitSkills(cell, separator) }
}
