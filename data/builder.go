package data

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"cldkt-gpu/data/internal/format"
	"cldkt-gpu/internal/chunked"
)

// Builder gathers answers in any order, and sorts and merges them into a Log. Files pass through one
// too, so a log built in memory equals the same log read from a file.
type Builder struct {
	options Options
	trained *Summary
	cells   *format.Reader

	users, items, skillCells vocabulary
	learners                 []learnerInfo
	keptLearners             []int32  // index in learners of each of the log's
	cellNames                []string // the skill's name for each skill cell, where given

	user, item, skillCell chunked.List[int32]
	outcome               chunked.List[Outcome]
	origins               origins

	summary     Summary
	rowsUnclear bool // which rows are one answer cannot be known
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
	cells, cellsErr := format.NewReader(o.forCells())
	return &Builder{
		options: o, trained: o.trained(), cells: cells,
		users: newVocabulary("learners", MaxLearners, cells.IDs), items: newVocabulary("items", MaxItems, cells.IDs),
		skillCells: newVocabulary("skills or sets of skills", MaxSkills, format.ExactIDs),
		summary:    Summary{Protocol: protocol, Merged: map[Reason]int{}},
	}, cmp.Or(err, cellsErr)
}

// Add takes in a learner's answer, or one skill of it. Answers with no time keep the order of the calls.
// A refused answer leaves the builder as it was.
func (b *Builder) Add(learner string, a Answer) error {
	row := format.Row{Learner: strings.TrimSpace(learner), Item: strings.TrimSpace(a.Item), Skills: strings.Join(a.Skills, format.ColumnSeparator), Outcome: a.Outcome(), Fold: -1}
	switch {
	case b.cells == nil:
		return errFinished
	case row.Learner == "":
		return errors.New("an answer needs its learner's id")
	}
	if err := b.add(&row); err != nil {
		return err
	}
	b.cells.AddTime(a.Time)
	return nil
}

var errFinished = errors.New("the builder has given its log; start another")

// Log sorts and merges the answers. It empties the builder.
func (b *Builder) Log() (*Log, error) {
	if b.cells == nil {
		return nil, errFinished
	}
	defer func() { *b = Builder{} }()
	b.cells.FinishGiven()
	return b.finish()
}

func (b *Builder) add(row *format.Row) (err error) {
	item, skills := row.Item, row.Skills
	if b.trained.ItemsAsSkills {
		item = itemOrSkill(item, skills)
	}
	itemID, err := b.items.numberOrNone(item)
	if err != nil {
		return format.Blame("item", err)
	}
	cell, err := b.skillCells.numberOrNone(skills)
	if err != nil {
		return format.Blame("skill", err)
	}
	if err := b.addLearner(row); err != nil {
		return format.Blame("user", err)
	}
	addID(&b.item, itemID, b.outcome.Len())
	addID(&b.skillCell, cell, b.outcome.Len())
	b.outcome.Add(row.Outcome)
	b.nameSkill(cell, row.SkillName)
	if b.options.KeepAnswerIDs {
		b.origins.addID(row.AnswerID)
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

func (b *Builder) addLearner(row *format.Row) error {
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
			format.Quote(row.Learner), groupNames[learner.group], groupNames[row.Group])
	}
	if learner.fold != row.Fold && b.cells.FoldFault == "" {
		b.cells.FoldFault = fmt.Sprintf("the learner %s is in several folds", format.Quote(row.Learner))
	}
	learner.rows++
	b.user.Add(id)
	return nil
}

func (b *Builder) nameSkill(cell int32, name string) {
	for len(b.cellNames) <= int(cell) {
		b.cellNames = append(b.cellNames, "")
	}
	if cell != None && b.cellNames[cell] == "" && !format.IsMissing(name) && len(name) <= MaxIDBytes {
		b.cellNames[cell] = strings.Clone(name)
	}
}
