package format

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The columns that every table has without writing them, and the two that a wide table adds.
const (
	fileColumn     = "@file"
	folderColumn   = "@folder"
	rowColumn      = "@row"
	questionColumn = "@question"
	cellColumn     = "@cell"
)

// column is a name, and the cells under it at the file's start.
type column struct {
	name   string
	sample []string
}

// section is a run of a layout's columns that come from one place.
type section struct {
	header
	offset int
	// gives lists the roles that its columns may take unasked. The date that an item was written, say, is
	// not the time of an answer.
	gives []role
}

// layout says where a log keeps each role. Its columns are the file's own, those of its path, the implied
// ones, and then those of each side table.
type layout struct {
	*shape
	all      []column
	sections []section
	joins    []join
	filters  []filter

	columns [roleCount][]int
	firstOf [roleCount]bool // the role is the first of its columns that is filled, not all of them
	refused [roleCount]bool // the role is "none", or a column that is not there
	guessed [roleCount]bool // the role went by its cells
	notes   []string
	fault   error
}

// newLayout assigns columns by their names: as the user says, as in training, as the format has them, and
// then as is usual. What is wrong with the result shows in check.
func newLayout(s *shape, joins []join, o Options) *layout {
	l := &layout{shape: s, joins: slices.Clone(joins)}
	l.addSection(s.header, s.own, allRoles)
	l.addColumns(s.partitions, userRole, itemRole, skillRole, foldRole)
	l.addColumns(s.implied())
	for i, j := range joins {
		l.joins[i].offset = len(l.all)
		l.addSection(j.side.header, j.side.own, j.gives)
	}
	l.assignAsked(o)
	l.assignTrained(o.Trained)
	if s.questions != nil {
		l.offer(itemRole, questionColumn)
		l.offer(correctRole, cellColumn)
	}
	for r := range roleCount {
		l.offer(r, s.format.columns[r]...)
	}
	l.assignSkillModel()
	l.assignUsual(o)
	return l
}

func (l *layout) addSection(h header, columns []column, gives []role) {
	l.sections, l.all = append(l.sections, section{h, len(l.all), gives}), append(l.all, columns...)
}

func (l *layout) addColumns(columns []column, gives ...role) {
	l.addSection(newHeader(namesOf(columns), false), columns, gives)
}

func namesOf(columns []column) (names []string) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

func (l *layout) has(r role) bool  { return l.columns[r] != nil }
func (l *layout) open(r role) bool { return !l.has(r) && !l.refused[r] }

func (l *layout) hasOutcome() bool {
	return l.has(correctRole) || l.has(answerRole) && l.has(answerKeyRole)
}

// name is how Options.Columns would ask for a role's columns.
func (l *layout) name(r role) string {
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
func find(sections []section, name string, r role) (found []int, firstOf bool) {
	one := func(name string) (places []int) {
		for _, s := range sections {
			for _, place := range s.find(name, r == skillRole) {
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
	found, _ := find(l.sections, name, userRole)
	return found
}

// offer gives a role that is still open the first of the names that no other role has. Only an item may
// be its own answer key.
func (l *layout) offer(r role, names ...string) { l.offerFrom(l.sections, r, names) }

func (l *layout) offerFrom(sections []section, r role, names []string) {
	for i := 0; i < len(names) && l.open(r); i++ {
		if found, firstOf := find(sections, names[i], r); found != nil && (!l.taken(found[0]) || r == answerKeyRole && slices.Equal(found, l.columns[itemRole])) {
			l.columns[r], l.firstOf[r] = found, firstOf
		}
	}
}

// offerUnasked is offer for names that nobody gave, in the sections that may give the role.
func (l *layout) offerUnasked(r role, names ...string) {
	for i, s := range l.sections {
		if slices.Contains(s.gives, r) {
			l.offerFrom(l.sections[i:i+1], r, names)
		}
	}
}

func (l *layout) taken(place int) bool {
	_, asks := slices.BinarySearchFunc(l.questions, place, func(q question, place int) int { return q.column - place })
	return asks || slices.ContainsFunc(l.columns[:], func(columns []int) bool { return slices.Contains(columns, place) })
}

func (l *layout) fail(err error) {
	if l.fault == nil {
		l.fault = err
	}
}

func (l *layout) assignAsked(o Options) {
	for r := range roleCount {
		name, given := o.Columns[r.String()]
		if !given {
			continue
		}
		l.columns[r], l.firstOf[r] = find(l.sections, name, r)
		if r == skillRole {
			l.offer(r, "KC "+name)
		}
		if l.refused[r] = !l.has(r); l.refused[r] && name != "" && !strings.EqualFold(name, None) {
			l.fail(l.noSuchColumn(fmt.Sprintf("--columns %s=%s", r, name)))
		}
	}
}

func (l *layout) noSuchColumn(flag string) error {
	return fmt.Errorf("%s: there is no such column; the columns are %s", flag, l.listColumns())
}

func (l *layout) listColumns() string {
	names := slices.DeleteFunc(namesOf(l.all), isImplied)
	if !utf8.ValidString(strings.Join(names, "")) {
		return quoteAll(names) + " (not UTF-8: " + EncodingAdvice + ")"
	}
	return quoteAll(names)
}

func isImplied(name string) bool {
	return slices.Contains([]string{fileColumn, folderColumn, rowColumn, questionColumn, cellColumn}, name)
}

func (l *layout) assignTrained(trained Habits) {
	// A file that names its learners need not do without, only because the trained one had to.
	if strings.HasPrefix(trained.Columns[userRole.String()], "@") {
		l.offerUnasked(userRole, slices.DeleteFunc(userRole.usual(), func(name string) bool { return slices.ContainsFunc(trained.Unused, sameName(name)) })...)
	}
	for r := range roleCount {
		name := trained.Columns[r.String()]
		l.refused[r] = l.refused[r] || name == None && !l.has(r) && r != correctRole
		// Training may have met only some of the columns that the format takes turns among.
		if own := l.format.columns[r]; len(own) == 1 && name != "" && !slices.ContainsFunc(strings.Split(name, "|"), func(part string) bool {
			return !slices.Contains(strings.Split(own[0], "|"), part)
		}) {
			name = own[0]
		}
		l.offer(r, name)
	}
}

func (l *layout) assignUsual(o Options) {
	compares := l.hasOutcome() || o.asks(answerRole) || o.asks(answerKeyRole)
	for r := range roleCount {
		switch {
		case r == correctRole && compares, (r == answerRole || r == answerKeyRole) && l.has(correctRole):
		case r == answerIDRole && (!o.KeepAnswerIDs || l.format != anyTable): // in ASSISTments, answer_id is the option chosen
		default:
			l.offerUnasked(r, r.usual()...)
		}
	}
	if stem, isID := strings.CutSuffix(plainName(l.name(skillRole)), "id"); isID {
		l.offerUnasked(skillNameRole, stem+"name", stem)
	}
	for i, j := range l.joins {
		if j.namesSkills {
			l.offerFrom(l.sections[len(l.sections)-len(l.joins)+i:][:1], skillNameRole, []string{"skill_name", "name", "title", "label"})
		}
	}
}

// skillModelName also matches what R and SQL make of the name: KC..Default. and kc_default.
var skillModelName = regexp.MustCompile(`(?i)^KC[^\pL\d]+(.+?)[^\pL\d]*$`)

// assignSkillModel chooses among DataShop's "KC (model)" columns. The two that it makes for every
// data set are not skills.
func (l *layout) assignSkillModel() {
	if !l.open(skillRole) {
		return
	}
	var models []string
	for _, c := range l.all {
		match := skillModelName.FindStringSubmatch(c.name)
		if match == nil || l.format.separator != dataShopSeparator && !strings.Contains(c.name, "(") {
			continue
		}
		model := plainName(match[1])
		if model != "singlekc" && model != "uniquestep" && !strings.HasPrefix(model, "category") && !slices.Contains(models, match[1]) {
			models = append(models, match[1])
		}
	}
	if len(models) > 1 {
		choice := fmt.Sprintf("the file has several skill models (%s); choose one with --columns skill=NAME", quoteAll(models))
		if !slices.ContainsFunc(models, sameName("Default")) {
			l.fail(errors.New(choice))
			return
		}
		models, l.notes = []string{"Default"}, append(l.notes, "the Default skill model is used: "+choice)
	}
	for _, model := range models {
		l.offer(skillRole, "KC "+plainName(model))
	}
}

// check reports the roles that a log cannot do without, and columns that cannot be told apart.
func (l *layout) check(o Options) error {
	if l.fault != nil {
		return l.fault
	}
	var missing, flags, otherwise []string
	need := func(r role, lacking bool, what, alternative string) {
		if lacking {
			missing, flags, otherwise = append(missing, what), append(flags, r.String()+"=NAME"), append(otherwise, alternative)
		}
	}
	need(userRole, !l.has(userRole), "the learner", "user=@file if each file is one learner, or user=@row if each row is")
	need(skillRole, !l.has(skillRole) && !l.has(itemRole), "the skill or item", "--wide FIRST..LAST if each question has a column")
	need(correctRole, !l.hasOutcome() && (!l.refused[correctRole] || !o.KeepUnanswered), "the outcome",
		"answer=NAME,answer_key=NAME to compare two columns, adding the file of questions if the key is there")
	if missing != nil {
		return fmt.Errorf("no column for %s among %s; name yours with --columns %s (or give %s)",
			strings.Join(missing, " or "), l.listColumns(), strings.Join(flags, ","), strings.Join(otherwise, "; "))
	}
	for r := range roleCount {
		if r == skillRole || r == skillNameRole {
			continue
		}
		if len(l.columns[r]) > 1 && roles[r].joiner == "" && !l.firstOf[r] {
			return fmt.Errorf("--columns %s takes one column", r)
		}
		for _, place := range l.columns[r] {
			if name := l.all[place].name; place < len(l.own) && slices.Contains(l.header.names[place+1:], name) {
				return fmt.Errorf("two columns are called %s: rename the one that is not the %s", Quote(name), r)
			}
		}
	}
	return nil
}

// roleTally counts the roles that have a column.
func (l *layout) roleTally() (n int) {
	for r := range roleCount {
		if l.has(r) {
			n++
		}
	}
	return n
}

// reads reports whether a column's cells are needed.
func (l *layout) reads(place int) bool {
	return l.taken(place) || slices.ContainsFunc(l.filters, func(f filter) bool { return f.place == place }) ||
		slices.ContainsFunc(l.joins, func(j join) bool { return slices.Contains(j.from, place) })
}

// unused lists the named columns that nothing reads.
func (l *layout) unused() (places []int) {
	for place, c := range l.all {
		given := place < len(l.own)+len(l.partitions) || slices.ContainsFunc(l.joins, func(j join) bool {
			return place >= j.offset && place < j.offset+len(j.side.own) && !slices.Contains(j.key, place-j.offset)
		})
		if given && c.name != "" && !l.reads(place) {
			places = append(places, place)
		}
	}
	return places
}
