package sniff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// Survey is a log's Plan, with what else its files showed.
type Survey struct {
	read.Plan
	// Source names the files, and Notes are the guesses that a user should know of.
	Source string
	Notes  []string
	// OrderIsID says that rows which share an order are one event.
	OrderIsID bool
	// Wide says that each row is a whole answer, being a cell of a wide table.
	Wide bool
	// IsExport says that a store wrote all the log's files. Course is what the first says of it, if it still does.
	IsExport bool
	Course   *read.Reading

	// Conclude sets the rest. SkillNames holds, by id, the names that a side table gives.
	SkillNames map[string]string
	// IfUnsorted is the error to give should the times jump up and down, as durations would.
	IfUnsorted error

	wishes     Wishes
	first      *layout
	passedOver []string
	sideSkills []string // the cells of a side table, which show their separator even where no row uses them
}

// InMemory is the survey of answers that come from a program, and so in no file.
func (w Wishes) InMemory() *Survey {
	s := &Survey{Source: "the answers given", wishes: w}
	s.Schema = w.chosen
	s.Schema.Format = "memory"
	return s
}

// input is a file and its shape. Every file's start is seen before any is read, since a row needs its side
// tables, wherever they stand among the files.
type input struct {
	read.File
	*shape
}

// Survey looks at the start of each of a listing's files, which are in these groups.
func (w Wishes) Survey(listing *source.Listing, groups []uint8) (*Survey, error) {
	var inputs []*input
	var last *input
	for i, file := range listing.Inputs {
		in := &input{File: read.File{Input: file, Group: groups[i]}}
		if err := w.look(in, last, listing); err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		inputs = append(inputs, in)
		last = in
	}
	logs, sides := sortOut(inputs)
	s := &Survey{Source: logs[0].Name, wishes: w, passedOver: listing.Others}
	if len(logs) > 1 {
		s.Source += fmt.Sprintf(" and %d more", len(logs)-1)
	}
	if err := s.inherit(logs); err != nil {
		return nil, err
	}
	layouts, err := s.layOut(logs, sides)
	if err != nil {
		return nil, err
	}
	if err := s.planSides(sides); err != nil {
		return nil, err
	}
	return s, s.planLogs(logs, layouts, len(inputs))
}

// look gives an input its shape: that of the one before, if their headers are the same.
func (w Wishes) look(in, before *input, listing *source.Listing) error {
	file, err := in.Open(w.chosen.Rules.Encoding)
	if err != nil {
		return err
	}
	if in.Once || len(listing.Inputs) == 1 {
		in.Opened = file
		listing.CloseLater(file)
	} else {
		defer file.Close()
	}
	var folders []column
	names, values := read.Partitions(in.Input)
	for i, name := range names {
		folders = append(folders, column{name, values[i : i+1]})
	}
	if before != nil && before.fits(file) && slices.Equal(namesOf(before.partitions), names) {
		in.shape = before.shape
		return nil
	}
	in.shape, err = recogniser{w, file, folders}.recognise()
	return err
}

// fits reports whether a file starts with this shape's header. Where cells decided, each file shows its own.
func (s *shape) fits(file *source.File) bool {
	if s.err != nil || s.kind != file.Kind || s.kind == source.Workbook || s.skip != 1 || s.questions != nil ||
		!s.hasRows() {
		return false
	}
	rows, err := file.Views[s.view].Open()
	if err != nil {
		return false
	}
	names, err := rows.Next()
	return err == nil && slices.Equal(read.KeepRow(names), s.header.names)
}

func (s *shape) hasRows() bool { return len(s.own) > 0 && s.own[0].sample != nil }

// sortOut parts the log's files from the side tables.
func sortOut(inputs []*input) (logs []*input, sides []*side) {
	top := slices.MaxFunc(inputs, func(a, b *input) int { return int(a.rank - b.rank) }).rank
	for _, in := range inputs {
		last := len(sides) - 1
		switch {
		case in.rank == top && (top > noAnswers || logs == nil):
			logs = append(logs, in)
		case last >= 0 && in.err == nil && slices.Equal(sides[last].header.names, in.header.names):
			sides[last].inputs = append(sides[last].inputs, in)
		default:
			sides = append(sides, &side{shape: in.shape, inputs: []*input{in}})
		}
	}
	// A part that has only a header adds nothing, and shows nothing of its columns.
	if len(logs) > 1 && slices.ContainsFunc(logs, func(in *input) bool { return in.hasRows() }) {
		logs = slices.DeleteFunc(logs, func(in *input) bool {
			return !in.hasRows() && in.lines == nil && in.Member != ""
		})
	}
	return logs, sides
}

// maxSides is the most side tables of one log.
const maxSides = 100

// layOut gives each shape of the log's files its layout.
func (s *Survey) layOut(logs []*input, sides []*side) (map[*shape]*layout, error) {
	w, layouts := s.wishes, map[*shape]*layout{}
	usable := slices.DeleteFunc(slices.Clone(sides), func(s *side) bool { return s.err != nil || s.lines != nil })
	if len(usable) > maxSides {
		return nil, fmt.Errorf("%s: more side tables than the limit of %d: name the files to read",
			usable[maxSides].inputs[0].Name, maxSides)
	}
	var inOrder []*layout
	for _, in := range logs {
		if layouts[in.shape] != nil {
			continue
		}
		if in.err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, in.err)
		}
		w := w.about(in.shape)
		l := attach(in.shape, usable, w)
		l.infer(w)
		l.addDrops(w)
		if err := cmp.Or(l.checkWishes(w), l.check(w), l.claimSides()); err != nil {
			return nil, fmt.Errorf("%s: %s: %w%s", in.Name, in.where, err, l.unjoined(usable))
		}
		layouts[in.shape] = l
		inOrder = append(inOrder, l)
	}
	s.first = inOrder[0]
	s.Notes = s.first.notes
	if !w.asks(read.Item) && w.mayDoubt() && logs[0].Group == logs[len(logs)-1].Group && areOtherQuizzes(inOrder) {
		for _, l := range inOrder {
			l.columns[read.Item] = l.find(read.FileColumn + "+" + read.QuestionColumn)
		}
		s.note("the files share learners, so each is taken for another quiz; " +
			"if they are one, give {Columns} item=@question")
	}
	return layouts, s.checkLearnerFiles(logs)
}

// checkWishes refuses a layout that lacks the questions or the keys that the user named.
func (l *layout) checkWishes(w Wishes) error {
	for _, pair := range w.Given.Rules.Join {
		if pair != read.None && !slices.ContainsFunc(l.joins, func(j join) bool { return j.named == pair }) {
			return option.Errorf("{Join} %s: the log and a side table do not have those columns; the log's are %s",
				pair, read.QuoteAll(l.header.names))
		}
	}
	if wide := w.Given.Rules.Wide; l.questions == nil && wide != nil && !isNone(wide) && !w.Complete {
		return l.noSuchColumn(option.Sprintf("{Wide} %s", strings.Join(wide, ",")))
	}
	return nil
}

// unjoined ends a message about a column that may be in a side table.
func (l *layout) unjoined(sides []*side) string {
	for _, s := range sides {
		joined := slices.ContainsFunc(l.joins, func(j join) bool { return j.side == s })
		if s.inputs[0].Member == "" && !joined && s.Key.Places == nil {
			return option.Sprintf("; if it is in %s, name the key with {Join} LOG_COLUMN=ITS_COLUMN", s.inputs[0].Name)
		}
	}
	return ""
}

// checkLearnerFiles refuses to choose whether a/log.csv and b/log.csv are one learner.
func (s *Survey) checkLearnerFiles(logs []*input) error {
	if s.first.name(read.User) != read.FileColumn || s.wishes.asks(read.User) || !s.wishes.mayDoubt() {
		return nil
	}
	named := map[string]string{}
	for _, in := range logs {
		if other, twice := named[in.Stem()]; twice {
			return option.Errorf("%s: its name is the learner, and %s has the same: give {Columns} user=@file if "+
				"they are one learner, or user=@folder if the folders name the learners", in.Name, other)
		}
		named[in.Stem()] = in.Name
	}
	return nil
}

// checkSpare refuses a table that gives the log nothing, lest answers be lost, unless it only lay in a
// folder and does not look like any.
func (s *side) checkSpare(log *layout, w Wishes) error {
	in := s.inputs[0]
	headless := errors.Is(s.err, errNoHeader) && len(s.own) == len(log.own)
	harmless := s.err == nil || s.kind == source.Text || errors.Is(s.err, errEmpty)
	switch {
	case in.Member != "" && s.rank == noAnswers && !headless && harmless:
		return nil
	case s.err != nil:
		return fmt.Errorf("%s: %w", in.Name, s.err)
	case s.rank > noAnswers:
		if err := newLayout(s.shape, nil, w).check(w); err != nil {
			return fmt.Errorf("%s: %s: %w", in.Name, s.where, err)
		}
	}
	return option.Errorf("%s: no column for the learner or the outcome among %s, and the log takes nothing from it: "+
		"name what it gives with {Columns} ROLE=NAME and its key with {Join} LOG_COLUMN=ITS_COLUMN, or leave it out",
		in.Name, read.QuoteAll(s.header.names))
}
