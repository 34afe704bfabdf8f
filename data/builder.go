package data

import (
	"errors"
	"fmt"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"
	"cldkt-gpu/internal/chunked"
)

// Builder gathers answers in any order, and sorts and merges them into a Log. Files pass through one
// too, so a log built in memory equals the same log read from a file.
type Builder struct {
	options Options
	trained *Summary
	wishes  sniff.Wishes
	survey  *sniff.Survey
	found   *read.Findings

	users, items, skillCells vocabulary
	learners                 []learnerInfo
	keptLearners             []int32  // index in learners of each of the log's
	cellNames                []string // the skill's name for each skill cell, where given
	inSeveralFolds           string   // a learner who is

	user, item, skillCell chunked.List[int32]
	outcome               chunked.List[Outcome]
	origins               origins
	// partStarts has the first row of each export that the log came in, and part is the latest.
	partStarts []int32
	part       int32

	summary       Summary
	filesAreSplit bool // so that any folds are not
	rowsUnclear   bool // which rows are one answer cannot be known
}

type learnerInfo struct {
	rows  int32
	fold  int8  // as written, or -1
	group uint8 // of a published split
}

// NewBuilder starts an empty log. Of the options, Protocol, Spelling.SkillSeparator, Rules.Duplicates,
// Rules.ExactIDs, MapRows and Trained apply.
func NewBuilder(o Options) (*Builder, error) {
	protocol, err := o.protocol()
	if err != nil {
		return nil, err
	}
	wishes, err := o.wishes()
	if err != nil {
		return nil, err
	}
	survey := wishes.InMemory()
	return &Builder{
		options: o, trained: o.trained(), wishes: wishes, survey: survey, found: read.NewFindings(""),
		users:      newVocabulary("learners", MaxLearners, survey.Schema.IDs),
		items:      newVocabulary("items", MaxItems, survey.Schema.IDs),
		skillCells: newVocabulary("skills or sets of skills", MaxSkills, ExactIDs),
		partStarts: []int32{0},
		summary:    Summary{Protocol: protocol, Merged: map[Reason]int{}},
	}, nil
}

// Add takes in a learner's answer, or one skill of it. Answers with no time keep the order of the calls.
// A refused answer leaves the builder as it was.
func (b *Builder) Add(learner string, a Answer) error {
	row := read.Row{Learner: strings.TrimSpace(learner), Item: strings.TrimSpace(a.Item),
		Skills: strings.Join(a.Skills, read.ColumnSeparator), Outcome: a.Outcome(), Fold: -1}
	switch {
	case b.found == nil:
		return errFinished
	case row.Learner == "":
		return errors.New("an answer needs its learner's id")
	}
	if err := b.add(&row); err != nil {
		return err
	}
	milliseconds := read.NoTime
	if !a.Time.IsZero() {
		milliseconds = float64(a.Time.UnixMilli())
	}
	b.found.Rows++
	b.found.Clock.Times.Add(milliseconds)
	if b.options.MapRows {
		b.found.Taken.Add(true)
	}
	return nil
}

var errFinished = errors.New("the builder has given its log; start another")

// Log sorts and merges the answers. It empties the builder.
func (b *Builder) Log() (*Log, error) {
	if b.found == nil {
		return nil, errFinished
	}
	defer func() { *b = Builder{} }()
	b.survey.ConcludeInMemory(&b.found.Clock)
	return b.finish()
}

func (b *Builder) add(row *read.Row) (err error) {
	item, skills := row.Item, row.Skills
	if b.trained.ItemsAsSkills {
		item = itemOrSkill(item, b.asItem(skills))
	}
	itemID, err := b.items.numberOrNone(item)
	if err != nil {
		return read.Blame(read.Item, err)
	}
	cell, err := b.skillCells.numberOrNone(skills)
	if err != nil {
		return read.Blame(read.Skill, err)
	}
	if err := b.addLearner(row); err != nil {
		return read.Blame(read.User, err)
	}
	if row.Part != b.part && b.outcome.Len() > 0 {
		b.partStarts = append(b.partStarts, int32(b.outcome.Len()))
	}
	b.part = row.Part
	addID(&b.item, itemID, b.outcome.Len())
	addID(&b.skillCell, cell, b.outcome.Len())
	b.outcome.Add(row.Outcome)
	b.nameSkill(cell, row.SkillName)
	if b.options.KeepAnswerIDs {
		b.origins.add(row)
	}
	return nil
}

// addID keeps a column empty until some row has an id.
func addID(ids *chunked.List[int32], id int32, row int) {
	if id == None && ids.Len() == 0 {
		return
	}
	for ids.Len() < row {
		ids.Add(None)
	}
	ids.Add(id)
}

func (b *Builder) addLearner(row *read.Row) error {
	id, err := b.users.number(row.Learner)
	if err != nil {
		return err
	}
	if int(id) == len(b.learners) {
		b.learners = append(b.learners, learnerInfo{fold: row.Fold, group: row.Group})
	}
	learner := &b.learners[id]
	if learner.group != row.Group {
		return fmt.Errorf("the learner %s is in both the %s and the %s files; each learner must be in one",
			read.Quote(row.Learner), groupNames[learner.group], groupNames[row.Group])
	}
	if learner.fold != row.Fold && b.inSeveralFolds == "" {
		b.inSeveralFolds = strings.Clone(row.Learner)
	}
	learner.rows++
	b.user.Add(id)
	return nil
}

func (b *Builder) nameSkill(cell int32, name string) {
	for len(b.cellNames) <= int(cell) {
		b.cellNames = append(b.cellNames, "")
	}
	if cell != None && b.cellNames[cell] == "" && !read.IsMissing(name) && len(name) <= MaxIDBytes {
		b.cellNames[cell] = strings.Clone(name)
	}
}
