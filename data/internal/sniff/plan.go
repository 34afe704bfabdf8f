package sniff

import (
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// planSides lists the side tables that some layout has claimed, each with a layout that reads what it keeps.
func (s *Survey) planSides(sides []*side) error {
	for _, side := range sides {
		if side.Key.Places == nil {
			if err := side.checkSpare(s.first, s.wishes); err != nil {
				return err
			}
			for _, in := range side.inputs {
				s.passedOver = append(s.passedOver, in.Name)
			}
			continue
		}
		used := slices.Sorted(slices.Values(slices.Concat(side.Key.Places, side.Kept)))
		for _, in := range side.inputs {
			in.Layout = &read.Layout{View: in.view, Skip: in.skip, Names: namesOf(side.own), Own: len(side.own),
				Used: used}
			side.Files = append(side.Files, in.File)
		}
		s.Sides = append(s.Sides, &side.Side)
	}
	return nil
}

// planLogs lists the files of answers, and gives the log the first one's schema.
func (s *Survey) planLogs(logs []*input, layouts map[*shape]*layout, files int) error {
	w, first := s.wishes.about(s.first.shape), s.first
	s.Schema = w.chooseFor(first)
	first.describe(&s.Schema)
	if was := w.Remembered; was.Spelling.PassScore != nil && s.Schema.Spelling.PassScore == nil &&
		first.has(read.Correct) {
		s.note("the model's {PassScore} %v is for its column %s, and is not applied to %s", *was.Spelling.PassScore,
			read.Quote(was.Columns[read.Correct.String()]), read.Quote(first.name(read.Correct)))
	}
	s.KeepUnanswered, s.MapRows, s.Wide = w.KeepUnanswered, w.MapRows, first.questions != nil
	order := read.PlainName(first.name(read.Order))
	s.OrderIsID = strings.HasSuffix(order, "id") || order == "actionnum" || order == "" && first.has(read.Continues)

	planned := map[*shape]*read.Layout{}
	for _, in := range logs {
		l := layouts[in.shape]
		if planned[in.shape] == nil {
			if err := l.checkAlike(first, logs[0].Name); err != nil {
				return fmt.Errorf("%s: %w", in.Name, err)
			}
			planned[in.shape] = l.planned(s.wishes.about(l.shape).chooseFor(l))
			s.Schema.Questions = l.addQuestionNames(s.Schema.Questions)
		}
		in.Layout = planned[in.shape]
		if l.format.numbered && files > 1 || l.name(read.User) == read.RowColumn && len(logs) > 1 {
			in.IDPrefix = in.Name + ":"
		}
		s.Logs = append(s.Logs, in.File)
	}
	return nil
}

func (l *layout) checkAlike(first *layout, firstName string) error {
	for _, r := range []read.Role{read.Item, read.Skill, read.Time, read.Order, read.Continues} {
		if l.has(r) != first.has(r) {
			return option.Errorf("only one of this file and %s has a column for the %s; to do without it, "+
				"give {Columns} %s=none", firstName, r, r)
		}
	}
	if l.format != first.format {
		return fmt.Errorf("its format is %s, but that of %s is %s: the files of one log must be alike",
			l.format.name, firstName, first.format.name)
	}
	return nil
}

// describe gives a schema the layout's columns and keys.
func (l *layout) describe(s *read.Schema) {
	s.Sheet, s.Columns = l.sheet, map[string]string{}
	for r := range read.RoleCount {
		if l.refused[r] {
			s.Columns[r.String()] = read.None
		} else if l.has(r) {
			s.Columns[r.String()] = l.name(r)
		}
	}
	for _, j := range l.joins {
		s.Keys = append(s.Keys, strings.Join(namesOf(pick(l.all, j.from)), "+")+"="+j.side.Key.Name)
	}
	s.Unused = slices.Compact(namesOf(pick(l.all, l.unused())))
}

// addQuestionNames adds the headings of the questions that no format names.
func (l *layout) addQuestionNames(names []string) []string {
	known := newHeader(names, false)
	for _, q := range l.questions {
		heading := l.own[q.Column].name
		if same := known.places[read.PlainName(heading)]; !l.byPattern && !slices.Contains(pick(names, same), heading) {
			names = append(names, heading)
		}
	}
	return names
}

// planned is the layout as package read takes it.
func (l *layout) planned(s read.Schema) *read.Layout {
	p := &read.Layout{
		View: l.view, Skip: l.skip, Names: namesOf(l.all), Own: len(l.own), Folders: len(l.partitions),
		Lines: l.lines, Questions: l.questions, Total: read.Columns{Places: l.total}, Drops: l.drops,
		Voiding: l.voiding,
		Grading: read.Grading{Pass: s.Spelling.PassScore, Right: s.Rules.Right, NoResponse: s.Rules.NoResponse,
			BlankIsWrong: s.Rules.BlankIsWrong, Signed: l.format.signedScores},
	}
	if l.isExport() {
		p.Remarks = l.columnsNamed(source.ExportColumn)
	}
	for place := range l.all {
		if l.reads(place) {
			p.Used = append(p.Used, place)
		}
	}
	for r := range read.RoleCount {
		p.Roles[r] = read.Columns{Name: l.name(r), Places: l.columns[r], FirstOf: l.firstOf[r]}
	}
	for _, j := range l.joins {
		p.Joins = append(p.Joins, read.Join{Side: &j.side.Side, From: j.from, Offset: j.offset,
			NamesSkills: j.namesSkills})
	}
	if l.format.lists != nil && l.has(read.Correct) {
		for _, r := range []read.Role{read.Correct, read.Item, read.Skill, read.Time, read.Order, read.Continues} {
			p.Lists = append(p.Lists, l.columns[r]...)
		}
		for _, name := range l.format.lists {
			p.Lists = append(p.Lists, l.header.find(name, false)...)
		}
		p.Lists = slices.DeleteFunc(p.Lists, func(place int) bool { return place >= len(l.own) })
	}
	return p
}
