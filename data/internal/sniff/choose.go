package sniff

import (
	"cmp"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
)

// This file weighs the sources of a schema: what the user gave, else what a model remembers, else the file's format.
// What it leaves empty is guessed from the content, where what is remembered serves only to settle a doubt.

// chooseRules gives the rules that hold before a file's layout is known.
func (w Wishes) chooseRules() read.Schema {
	s := firstOf(w.Given, w.Remembered)
	s.IDs = read.IDRules(!w.Given.Rules.ExactIDs && (!w.remembers() || w.Remembered.IDs == read.TidyIDs))
	s.CoarseTimes = w.Given.CoarseTimes || w.Remembered.CoarseTimes
	return s
}

// chooseFormat takes a file for the kind that a model was trained on if it has the same columns.
func (w Wishes) chooseFormat(s *shape) *format {
	name := w.Given.Format
	if remembered := formatNamed(w.Remembered.Format); name == "" && remembered != nil && remembered.isPlain() {
		wanted := slices.Clone(w.Remembered.Unused)
		for _, column := range w.Remembered.Columns {
			if column != read.None && !strings.HasPrefix(column, "@") {
				wanted = append(wanted, column)
			}
		}
		if len(wanted) > 1 && s.header.hasAll(wanted) {
			name = anyTable.name
		}
	}
	if name != "" {
		return formatNamed(name)
	}
	return formats[slices.IndexFunc(formats, func(f *format) bool { return f == anyTable || f.matches(s) })]
}

// chooseColumns gives the roles their columns by name.
func (w Wishes) chooseColumns(l *layout) {
	l.assignGiven(w.Given.Columns)
	l.assignRemembered(w.Remembered)
	if l.questions != nil {
		l.offer(read.Item, read.QuestionColumn)
		l.offer(read.Correct, read.CellColumn)
	}
	for r := range read.RoleCount {
		l.offer(r, l.format.columns[r]...)
	}
	l.assignSkillModel()
	l.assignUsual(w)
}

func (l *layout) assignRemembered(trained read.Schema) {
	// A file that names its learners need not do without, only because the trained one had to.
	if strings.HasPrefix(trained.Columns[read.User.String()], "@") {
		l.offerUnasked(read.User, slices.DeleteFunc(usualNames(read.User), func(name string) bool {
			return slices.ContainsFunc(trained.Unused, sameName(name))
		})...)
	}
	for r := range read.RoleCount {
		name := trained.Columns[r.String()]
		l.refused[r] = l.refused[r] || name == read.None && !l.has(r) && r != read.Correct
		// Training may have met only some of the columns that the format takes turns among.
		if own := l.format.columns[r]; len(own) == 1 && name != "" {
			isOther := func(part string) bool { return !slices.Contains(strings.Split(own[0], "|"), part) }
			if !slices.ContainsFunc(strings.Split(name, "|"), isOther) {
				name = own[0]
			}
		}
		// Another system's column of the same name may hold something else.
		if l.format.columns[r] == nil || l.format.name == trained.Format {
			l.offer(r, name)
		}
	}
}

// chooseFor completes the rules for a layout. A remembered rule belongs to the column that it was made for, and says
// nothing of another.
func (w Wishes) chooseFor(l *layout) read.Schema {
	remembered, own := w.Remembered, l.format.schema
	if !l.isAsIn(remembered, read.Correct) {
		remembered = lessGrading(remembered)
	}
	// A later file may well have been written by a program.
	if right := remembered.Rules.Right; right != nil && !slices.ContainsFunc(right, read.IsScore) {
		remembered.Rules.Right = slices.Concat(right, []string{"1", "true"})
	}
	if own.Spelling.SkillSeparator != "" && remembered.Format != l.format.name {
		remembered.Spelling.SkillSeparator = ""
	}
	own.Rules.Join = nil // they are only tried
	s := firstOf(w.Given, remembered, own)
	s.Format, s.IDs = l.format.name, w.chosen.IDs
	for _, word := range own.Rules.NoResponse {
		if !slices.Contains(s.Rules.NoResponse, word) {
			s.Rules.NoResponse = append(slices.Clip(s.Rules.NoResponse), word)
		}
	}
	s.CoarseTimes = w.chosen.CoarseTimes || own.CoarseTimes
	// Dates and Unix times show their own spelling, so what is remembered of those only settles a doubt.
	s.Spelling.DateOrder, s.Spelling.TimeUnit = w.Given.Spelling.DateOrder, w.Given.Spelling.TimeUnit
	if !remembered.RelativeTimes || !l.isAsIn(remembered, read.Time) {
		s.Spelling.TimeUnit = cmp.Or(s.Spelling.TimeUnit, own.Spelling.TimeUnit, unitInName(l.name(read.Time)))
	}
	return s
}

// lessGrading drops the rules that say what is right.
func lessGrading(s read.Schema) read.Schema {
	s.Spelling.PassScore, s.Rules.Right = nil, nil
	s.Rules.NoResponse, s.Rules.BlankIsWrong = nil, false
	return s
}

// chooseHomeSite keeps ids as a model knows them, whichever sites a later file adds. Otherwise they stand alone if
// there is only one site.
func (w Wishes) chooseHomeSite(found *read.Findings) string {
	switch {
	case w.Complete:
		return w.Given.HomeSite
	case w.Remembered.Columns[read.Site.String()] != "":
		return w.Remembered.HomeSite
	case !w.asks(read.Site) && (!found.SeveralSites || w.remembers()):
		return found.FirstSite
	}
	return ""
}

// isAsIn reports whether a role has the column that it has in a schema, or one of those that it took turns among.
func (l *layout) isAsIn(s read.Schema, r read.Role) bool {
	here := strings.Split(l.name(r), "|")
	return slices.ContainsFunc(strings.Split(s.Columns[r.String()], "|"), func(name string) bool {
		return slices.ContainsFunc(here, sameName(name))
	})
}

// firstOf takes each rule from the first schema that has it.
func firstOf(schemas ...read.Schema) (s read.Schema) {
	for _, next := range schemas {
		s.Spelling.SkillSeparator = cmp.Or(s.Spelling.SkillSeparator, next.Spelling.SkillSeparator)
		// Either of these two says what is right.
		if s.Spelling.PassScore == nil && (s.Rules.Right == nil || isNone(s.Rules.Right)) {
			s.Spelling.PassScore = next.Spelling.PassScore
			fill(&s.Rules.Right, next.Rules.Right)
		}
		s.Rules.Encoding = cmp.Or(s.Rules.Encoding, next.Rules.Encoding)
		if s.Rules.Duplicates == "" {
			s.Rules.Duplicates, s.Rules.KeepsRetries = next.Rules.Duplicates, next.Rules.KeepsRetries
		}
		s.Rules.BlankIsWrong = s.Rules.BlankIsWrong || next.Rules.BlankIsWrong
		fill(&s.Rules.Wide, next.Rules.Wide)
		fill(&s.Rules.Join, next.Rules.Join)
		fill(&s.Rules.Where, next.Rules.Where)
		fill(&s.Rules.NoResponse, next.Rules.NoResponse)
	}
	for _, list := range listsOf(&s.Rules) {
		if isNone(*list) {
			*list = nil
		}
	}
	return s
}

func fill(list *[]string, with []string) {
	if *list == nil {
		*list = with
	}
}

func listsOf(r *read.Rules) []*[]string {
	return []*[]string{&r.Wide, &r.Join, &r.Where, &r.Right, &r.NoResponse}
}

func isNone(list []string) bool { return len(list) == 1 && list[0] == read.None }

// ToRemember is what a model may keep of a schema. A learner's id could be among the values of a filter, or be the
// name of a column that means nothing to us.
func ToRemember(s read.Schema) read.Schema {
	telling := usualNames(read.User)
	for _, f := range formats {
		telling = append(telling, f.signature...)
	}
	names := newHeader(telling, false)
	isUnknown := func(name string) bool { return names.find(name, false) == nil }
	s.Unused = slices.DeleteFunc(slices.Clone(s.Unused), isUnknown)
	s.Rules.Where = slices.Clone(s.Rules.Where)
	for i, text := range s.Rules.Where {
		column, values, _ := strings.Cut(text, "=")
		s.Rules.Where[i] = column + "=" + read.SealWords(strings.TrimPrefix(values, "="))
	}
	return s
}
