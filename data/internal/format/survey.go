package format

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// input is a file and its shape. Every file's start is seen before any is read, since a row needs its side
// tables, wherever they stand among the files.
type input struct {
	source.Input
	*shape
	group uint8
	file  *source.File // while it is open
}

func (in *input) close() {
	if in.file != nil {
		in.file.Close()
		in.file = nil
	}
}

// partitions are the folders like user_id=7 that Spark and pandas put a file in.
func partitions(in source.Input) (columns []column) {
	for folder := range strings.SplitSeq(path.Dir(in.Member), "/") {
		if name, value, found := strings.Cut(folder, "="); found {
			if plain, err := url.PathUnescape(value); err == nil {
				value = plain
			}
			columns = append(columns, column{name, []string{strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__")}})
		}
	}
	return columns
}

// survey gives an input its shape: that of the one before, if their headers are the same.
func (r *Reader) survey(in, before *input) (err error) {
	if in.file, err = in.Open(r.options.rules().Encoding); err != nil {
		return err
	}
	folders := partitions(in.Input)
	if before != nil && before.fits(in.file) && slices.Equal(namesOf(before.partitions), namesOf(folders)) {
		in.shape = before.shape
		return nil
	}
	in.shape, err = recogniser{r.options, in.file, folders}.recognise()
	return err
}

// fits reports whether a file starts with this shape's header. Where cells decided, each file shows its own.
func (s *shape) fits(file *source.File) bool {
	if s.err != nil || s.kind != file.Kind || s.kind == source.Workbook || s.skip != 1 || s.questions != nil || !s.hasRows() {
		return false
	}
	rows, err := file.Views[s.view].Open()
	if err != nil {
		return false
	}
	names, err := rows.Next()
	return err == nil && slices.Equal(keepRow(names), s.header.names)
}

func (s *shape) hasRows() bool { return len(s.own) > 0 && s.own[0].sample != nil }

// sortOut parts the log's files from the side tables.
func sortOut(inputs []*input) (logs []*input, sides []*side) {
	top := slices.MaxFunc(inputs, func(a, b *input) int { return int(a.rank - b.rank) }).rank
	for _, in := range inputs {
		if in.rank == top && (top > noAnswers || logs == nil) {
			logs = append(logs, in)
		} else if last := len(sides) - 1; last >= 0 && in.err == nil && slices.Equal(sides[last].header.names, in.header.names) {
			sides[last].inputs = append(sides[last].inputs, in)
		} else {
			sides = append(sides, &side{shape: in.shape, inputs: []*input{in}, rows: map[string]int{}})
		}
	}
	// A part that has only a header adds nothing, and shows nothing of its columns.
	if len(logs) > 1 && slices.ContainsFunc(logs, func(in *input) bool { return in.hasRows() }) {
		logs = slices.DeleteFunc(logs, func(in *input) bool { return !in.hasRows() && in.format.lines == nil && in.Member != "" })
	}
	return logs, sides
}

// plan lays out each shape of the log's files.
func (r *Reader) plan(logs []*input, sides []*side) (map[*shape]*layout, error) {
	o, layouts := r.options, map[*shape]*layout{}
	usable := slices.DeleteFunc(slices.Clone(sides), func(s *side) bool { return s.err != nil || s.format.lines != nil })
	if len(usable) > maxSides {
		return nil, fmt.Errorf("%s: more side tables than the limit of %d: name the files to read", usable[maxSides].inputs[0].Name, maxSides)
	}
	var inOrder []*layout
	for _, in := range logs {
		if layouts[in.shape] != nil {
			continue
		}
		if in.err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, in.err)
		}
		l := attach(in.shape, usable, o)
		l.infer(o)
		l.addFilters(o)
		if l.questions == nil && o.Rules.Wide != nil && o.rules().Wide != nil {
			l.fault = l.noSuchColumn("--wide " + strings.Join(o.Rules.Wide, ","))
		}
		for _, pair := range o.Rules.Join {
			if pair != None && !slices.ContainsFunc(l.joins, func(j join) bool { return j.named == pair }) {
				l.fault = fmt.Errorf("--join %s: the log and a side table do not have those columns; the log's are %s", pair, quoteAll(l.header.names))
			}
		}
		if err := cmp.Or(l.check(o), l.claimSides()); err != nil {
			return nil, fmt.Errorf("%s: %s: %w%s", in.Name, in.where, err, l.unjoined(usable))
		}
		layouts[in.shape], inOrder = l, append(inOrder, l)
	}
	if !o.asks(itemRole) && !o.isTrained() && logs[0].group == logs[len(logs)-1].group && areOtherQuizzes(inOrder) {
		for _, l := range inOrder {
			l.columns[itemRole] = l.find(fileColumn + "+" + questionColumn)
		}
		r.Notes = append(r.Notes, "the files share learners, so each is taken for another quiz; if they are one, give --columns item=@question")
	}
	return layouts, r.checkLearnerFiles(logs, layouts)
}

// maxSides is the most side tables of one log.
const maxSides = 100

// unjoined ends a message about a column that may be in a side table.
func (l *layout) unjoined(sides []*side) string {
	for _, s := range sides {
		if s.inputs[0].Member == "" && !slices.ContainsFunc(l.joins, func(j join) bool { return j.side == s }) && s.key == nil {
			return fmt.Sprintf("; if it is in %s, name the key with --join LOG_COLUMN=ITS_COLUMN", s.inputs[0].Name)
		}
	}
	return ""
}

// checkLearnerFiles refuses to choose whether a/log.csv and b/log.csv are one learner.
func (r *Reader) checkLearnerFiles(logs []*input, layouts map[*shape]*layout) error {
	if layouts[logs[0].shape].name(userRole) != fileColumn || r.options.asks(userRole) || r.options.isTrained() {
		return nil
	}
	named := map[string]string{}
	for _, in := range logs {
		if other, twice := named[in.Stem()]; twice {
			return fmt.Errorf("%s: its name is the learner, and %s has the same: give --columns user=@file if they are one learner, "+
				"or user=@folder if the folders name the learners", in.Name, other)
		}
		named[in.Stem()] = in.Name
	}
	return nil
}

// checkSpare refuses a table that gives the log nothing, lest answers be lost, unless it only lay in a
// folder and does not look like any.
func (s *side) checkSpare(log *layout, o Options) error {
	in := s.inputs[0]
	headless := errors.Is(s.err, errNoHeader) && len(s.own) == len(log.own)
	switch {
	case in.Member != "" && s.rank == noAnswers && !headless && (s.err == nil || s.kind == source.Text || errors.Is(s.err, errEmpty)):
		return nil
	case s.err != nil:
		return fmt.Errorf("%s: %w", in.Name, s.err)
	case s.rank > noAnswers:
		if err := newLayout(s.shape, nil, o).check(o); err != nil {
			return fmt.Errorf("%s: %s: %w", in.Name, s.where, err)
		}
	}
	return fmt.Errorf("%s: no column for the learner or the outcome among %s, and the log takes nothing from it: "+
		"name what it gives with --columns ROLE=NAME and its key with --join LOG_COLUMN=ITS_COLUMN, or leave it out", in.Name, quoteAll(s.header.names))
}
