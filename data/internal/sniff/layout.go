package sniff

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// column is a name, and the cells under it at the file's start.
type column struct {
	name   string
	sample []string
}

func (c column) filled() []string { return slices.DeleteFunc(slices.Clone(c.sample), read.IsMissing) }

// section is a run of a layout's columns that come from one place.
type section struct {
	header
	offset int
	// gives lists the roles that its columns may take unasked. The date that an item was written, say, is
	// not the time of an answer.
	gives []read.Role
}

// layout says where a log keeps each role. Its columns are the file's own, those of its path, the implied
// ones, and then those of each side table.
type layout struct {
	*shape
	all      []column
	sections []section
	joins    []join
	drops    []read.Drop
	voiding  *read.Voiding

	columns [read.RoleCount][]int
	firstOf [read.RoleCount]bool // the role is the first of its columns that is filled, not all of them
	refused [read.RoleCount]bool // the role is "none", or a column that is not there
	guessed [read.RoleCount]bool // the role went by its cells
	notes   []string
	fault   error
}

// newLayout assigns columns by their names. What is wrong with the result shows in check.
func newLayout(s *shape, joins []join, w Wishes) *layout {
	l := &layout{shape: s, joins: slices.Clone(joins)}
	l.addSection(s.header, s.own, allRoles)
	l.addColumns(s.partitions, read.User, read.Item, read.Skill, read.Fold)
	l.addColumns(s.implied())
	for i, j := range joins {
		l.joins[i].offset = len(l.all)
		l.addSection(j.side.header, j.side.own, j.gives)
	}
	w.chooseColumns(l)
	return l
}

func (l *layout) addSection(h header, columns []column, gives []read.Role) {
	l.sections = append(l.sections, section{h, len(l.all), gives})
	l.all = append(l.all, columns...)
}

func (l *layout) addColumns(columns []column, gives ...read.Role) {
	l.addSection(newHeader(namesOf(columns), false), columns, gives)
}

func namesOf(columns []column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

func (l *layout) has(r read.Role) bool  { return l.columns[r] != nil }
func (l *layout) open(r read.Role) bool { return !l.has(r) && !l.refused[r] }

func (l *layout) hasOutcome() bool {
	return l.has(read.Correct) || l.has(read.Answer) && l.has(read.AnswerKey)
}

// name is how Schema.Columns would ask for a role's columns.
func (l *layout) name(r read.Role) string {
	between := "+"
	if l.firstOf[r] {
		between = "|"
	}
	return strings.Join(slices.Compact(namesOf(pick(l.all, l.columns[r]))), between)
}

func pick[T any](values []T, indexes []int) (picked []T) {
	for _, i := range indexes {
		picked = append(picked, values[i])
	}
	return picked
}

// find returns the columns of a name, of all of "a+b" or of any of "a|b", or nil. Only skills may repeat a name.
func find(sections []section, name string, r read.Role) (found []int, firstOf bool) {
	one := func(name string) (places []int) {
		for _, s := range sections {
			for _, place := range s.find(name, r == read.Skill) {
				places = append(places, s.offset+place)
			}
			if places != nil {
				break
			}
		}
		return places
	}
	if slices.ContainsFunc(sections, func(s section) bool { return slices.Contains(s.names, name) }) {
		return one(name), false
	}
	if strings.Contains(name, "|") {
		for part := range strings.SplitSeq(name, "|") {
			found = append(found, one(part)...)
		}
		return found, len(found) > 1
	}
	for part := range strings.SplitSeq(name, "+") {
		places := one(part)
		if places == nil {
			return nil, false
		}
		found = append(found, places...)
	}
	return found, false
}

func (l *layout) find(name string) []int {
	found, _ := find(l.sections, name, read.User)
	return found
}

// offer gives a role that is still open the first of the names that no other role has. Only an item may
// be its own answer key.
func (l *layout) offer(r read.Role, names ...string) { l.offerFrom(l.sections, r, names) }

func (l *layout) offerFrom(sections []section, r read.Role, names []string) {
	for i := 0; i < len(names) && l.open(r); i++ {
		if found, firstOf := find(sections, names[i], r); found != nil && (!l.taken(found[0]) || r == read.AnswerKey &&
			slices.Equal(found, l.columns[read.Item])) {
			l.columns[r], l.firstOf[r] = found, firstOf
		}
	}
}

// offerUnasked is offer for names that nobody gave, in the sections that may give the role.
func (l *layout) offerUnasked(r read.Role, names ...string) {
	for i, s := range l.sections {
		if slices.Contains(s.gives, r) {
			l.offerFrom(l.sections[i:i+1], r, names)
		}
	}
}

func (l *layout) taken(place int) bool {
	_, asks := slices.BinarySearchFunc(l.questions, place, func(q read.Question, place int) int {
		return q.Column - place
	})
	return asks || slices.ContainsFunc(l.columns[:], func(columns []int) bool {
		return slices.Contains(columns, place)
	})
}

func (l *layout) fail(err error) {
	if l.fault == nil {
		l.fault = err
	}
}

func (l *layout) assignGiven(columns map[string]string) {
	for r := range read.RoleCount {
		name, given := columns[r.String()]
		if !given {
			continue
		}
		l.columns[r], l.firstOf[r] = find(l.sections, name, r)
		if r == read.Skill {
			l.offer(r, "KC "+name)
		}
		l.refused[r] = !l.has(r)
		if l.refused[r] && name != "" && !strings.EqualFold(name, read.None) {
			l.fail(l.noSuchColumn(option.Sprintf("{Columns} %s=%s", r, name)))
		}
	}
}

func (l *layout) noSuchColumn(wish string) error {
	return fmt.Errorf("%s: there is no such column; the columns are %s", wish, l.listColumns())
}

func (l *layout) listColumns() string {
	names := slices.DeleteFunc(namesOf(l.all), isImplied)
	if !utf8.ValidString(strings.Join(names, "")) {
		return read.QuoteAll(names) + " (not UTF-8: " + read.EncodingAdvice() + ")"
	}
	return read.QuoteAll(names)
}

func isImplied(name string) bool {
	return slices.Contains([]string{read.FileColumn, read.FolderColumn, read.RowColumn, read.QuestionColumn,
		read.CellColumn}, name)
}

func (l *layout) assignUsual(w Wishes) {
	compares := l.hasOutcome() || w.asks(read.Answer) || w.asks(read.AnswerKey)
	for r := range read.RoleCount {
		switch {
		case r == read.Correct && compares, (r == read.Answer || r == read.AnswerKey) && l.has(read.Correct):
		// in ASSISTments, answer_id is the option chosen
		case r == read.AnswerID && (!w.KeepAnswerIDs || l.format != anyTable):
		default:
			l.offerUnasked(r, usualNames(r)...)
		}
	}
	if stem, isID := strings.CutSuffix(read.PlainName(l.name(read.Skill)), "id"); isID {
		l.offerUnasked(read.SkillName, stem+"name", stem)
	}
	for i, j := range l.joins {
		if j.namesSkills {
			l.offerFrom(l.sections[len(l.sections)-len(l.joins)+i:][:1], read.SkillName,
				[]string{"skill_name", "name", "title", "label"})
		}
	}
}

// skillModelName also matches what R and SQL make of the name: KC..Default. and kc_default.
var skillModelName = regexp.MustCompile(`(?i)^KC[^\pL\d]+(.+?)[^\pL\d]*$`)

// assignSkillModel chooses among DataShop's "KC (model)" columns. The two that it makes for every
// data set are not skills.
func (l *layout) assignSkillModel() {
	if !l.open(read.Skill) {
		return
	}
	var models []string
	fromDataShop := l.header.hasAll([]string{"Anon Student Id"})
	for _, c := range l.all {
		match := skillModelName.FindStringSubmatch(c.name)
		if match == nil || !fromDataShop && !strings.ContainsAny(c.name[len(c.name)-1:], ").") {
			continue
		}
		model := read.PlainName(match[1])
		if model != "singlekc" && model != "uniquestep" && !strings.HasPrefix(model, "category") &&
			!slices.Contains(models, match[1]) {
			models = append(models, match[1])
		}
	}
	if len(models) > 1 {
		choice := option.Sprintf("the file has several skill models (%s); choose one with {Columns} skill=NAME",
			read.QuoteAll(models))
		if !slices.ContainsFunc(models, sameName("Default")) {
			l.fail(errors.New(choice))
			return
		}
		models = []string{"Default"}
		l.notes = append(l.notes, "the Default skill model is used: "+choice)
	}
	for _, model := range models {
		l.offer(read.Skill, "KC "+read.PlainName(model))
	}
}

// check reports the roles that a log cannot do without, and columns that cannot be told apart.
func (l *layout) check(w Wishes) error {
	if l.fault != nil {
		return l.fault
	}
	var missing, wishes, otherwise []string
	need := func(r read.Role, lacking bool, what, alternative string) {
		if lacking {
			missing = append(missing, what)
			wishes = append(wishes, r.String()+"=NAME")
			otherwise = append(otherwise, alternative)
		}
	}
	need(read.User, !l.has(read.User), "the learner",
		"user=@file if each file is one learner, or user=@row if each row is")
	need(read.Skill, !l.has(read.Skill) && !l.has(read.Item), "the skill or item",
		option.Sprintf("{Wide} FIRST..LAST if each question has a column"))
	need(read.Correct, !l.hasOutcome() && (!l.refused[read.Correct] || !w.KeepUnanswered), "the outcome",
		"answer=NAME,answer_key=NAME to compare two columns, adding the file of questions if the key is there")
	if missing != nil {
		return option.Errorf("no column for %s among %s; name yours with {Columns} %s (or give %s)",
			strings.Join(missing, " or "), l.listColumns(), strings.Join(wishes, ","), strings.Join(otherwise, "; "))
	}
	for r := range read.RoleCount {
		if r == read.Skill || r == read.SkillName {
			continue
		}
		if len(l.columns[r]) > 1 && r.Joiner() == "" && !l.firstOf[r] {
			return option.Errorf("{Columns} %s takes one column", r)
		}
		for _, place := range l.columns[r] {
			if name := l.all[place].name; place < len(l.own) && slices.Contains(l.header.names[place+1:], name) {
				return fmt.Errorf("two columns are called %s: rename the one that is not the %s", read.Quote(name), r)
			}
		}
	}
	return nil
}

// roleTally counts the roles that have a column.
func (l *layout) roleTally() (n int) {
	for r := range read.RoleCount {
		if l.has(r) {
			n++
		}
	}
	return n
}

// reads reports whether a column's cells are needed.
func (l *layout) reads(place int) bool {
	needed := slices.Clone(l.total)
	for _, d := range l.drops {
		for _, c := range d.When {
			needed = append(needed, c.Columns.Places...)
		}
	}
	for _, j := range l.joins {
		needed = append(needed, j.from...)
	}
	if v := l.voiding; v != nil {
		needed = slices.Concat(needed, v.When.Columns.Places, v.ID.Places, v.Target.Places)
	}
	return l.taken(place) || slices.Contains(needed, place)
}

// unused lists the named columns that nothing reads.
func (l *layout) unused() (places []int) {
	for place, c := range l.all {
		given := place < len(l.own)+len(l.partitions) || slices.ContainsFunc(l.joins, func(j join) bool {
			return place >= j.offset && place < j.offset+len(j.side.own) && !slices.Contains(j.key, place-j.offset)
		})
		if given && c.name != "" && c.name != source.ExportColumn && !l.reads(place) {
			places = append(places, place)
		}
	}
	return places
}
