package format

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// role is what a column means.
type role int

// The roles. An earlier one has first pick of the columns.
const (
	userRole role = iota
	correctRole
	itemRole
	skillRole
	skillNameRole
	timeRole
	orderRole
	foldRole
	answerIDRole
	roleCount
)

// roles holds each role's usual column names, the likeliest first, and what joins several columns.
var roles = [roleCount]struct{ name, joiner, usual string }{
	userRole: {"user", "/", `user_id student_id learner_id anon_student_id uid user student learner username
		pupil_id pupil student_name learner_name student_number participant_id participant person_id email`},
	correctRole: {"correct", "", `correct is_correct answered_correctly correctness was_correct answer_state outcome
		success result score responses response label grade`},
	itemRole: {"item", "/", `item_id problem_id question_id exercise_id content_id qid task_id item problem question
		exercise task item_name problem_name question_name exercise_name items questions`},
	skillRole: {"skill", ColumnSeparator, `skill_id skill_ids kc_id concept_id skill skill_name skills kc kc_name kcs
		knowledge_component_id knowledge_component knowledge_components concept concept_name concepts topic_id topic topic_name topics
		tags tag tag_id`},
	skillNameRole: {"skill_name", "", ""},
	timeRole: {"time", " ", `timestamp timestamp_ms timestamp_s datetime answered_at submitted_at date_answered
		event_time unix_time ts start_time created_at completed_at end_time date+time date time timestamps`},
	orderRole:    {"order", "", `order_id problem_log_id log_id action_num order`},
	foldRole:     {"fold", "", `fold`},
	answerIDRole: {"answer_id", "", ""},
}

func (r role) String() string { return roles[r].name }

// Roles lists the keys of Options.Columns.
func Roles() []string {
	var names []string
	for r := range roleCount {
		names = append(names, r.String())
	}
	return names
}

// roleNamed takes a role's name, or one of its usual column names.
func roleNamed(name string) (role, bool) {
	if r := slices.IndexFunc(Roles(), sameName(name)); r >= 0 {
		return role(r), true
	}
	for r := range roleCount {
		if slices.ContainsFunc(strings.Fields(roles[r].usual), sameName(name)) {
			return r, true
		}
	}
	return 0, false
}

// plainName keeps a name's letters and digits, in lower case: "User ID" is user_id.
func plainName(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

func sameName(name string) func(string) bool {
	return func(other string) bool { return plainName(other) == plainName(name) }
}

// header is a row of column names.
type header struct {
	names  []string
	places map[string][]int // by plain name
}

func newHeader(names []string) header {
	h := header{names, map[string][]int{}}
	for i, name := range names {
		if plain := plainName(name); plain != "" {
			h.places[plain] = append(h.places[plain], i)
		}
	}
	return h
}

// find returns the columns of a name or of "a+b", or nil. Only skills may repeat a name.
func (h header) find(name string, r role) []int {
	if i := slices.Index(h.names, name); i >= 0 && name != "" && (r != skillRole || plainName(name) == "") {
		return []int{i}
	}
	parts := []string{name}
	if !slices.Contains(h.names, name) {
		parts = strings.Split(name, "+")
	}
	var found []int
	for _, part := range parts {
		places := h.places[plainName(part)]
		if len(places) == 0 {
			return nil
		}
		if r != skillRole {
			places = places[:1]
		}
		found = append(found, places...)
	}
	return found
}

func (h header) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return h.places[plainName(name)] == nil })
}

// layout says where a file keeps each role.
type layout struct {
	format  *format
	header  header
	columns [roleCount][]int
	refused [roleCount]bool // the role is "none"
	notes   []string
	// noSkillColumn is an error unless a table of questions has the column that the user named.
	noSkillColumn error
}

func (l *layout) has(r role) bool { return l.columns[r] != nil }

// name is how Options.Columns would ask for a role's columns.
func (l *layout) name(r role) string {
	var names []string
	for _, column := range l.columns[r] {
		names = append(names, l.header.names[column])
	}
	return strings.Join(slices.Compact(names), "+")
}

// offer gives a role that is still open the first of the names that no other role has.
func (l *layout) offer(r role, names ...string) {
	for _, name := range names {
		if l.has(r) || l.refused[r] {
			return
		}
		if found := l.header.find(name, r); found != nil && !l.taken(found[0]) {
			l.columns[r] = found
		}
	}
}

func (l *layout) taken(column int) bool {
	return slices.ContainsFunc(l.columns[:], func(columns []int) bool { return slices.Contains(columns, column) })
}

// newLayout assigns columns: as the user says, as in training, as the format has them, and then by
// their usual names. It returns what it could assign even with an error.
func newLayout(f *format, h header, o Options) (*layout, error) {
	l := &layout{format: f, header: h}
	err := l.assignAsked(o)
	for r := range roleCount {
		trained := o.Trained.Columns[r.String()]
		l.refused[r] = l.refused[r] || trained == None && !l.has(r) && r != correctRole
		l.offer(r, trained)
	}
	for r := range roleCount {
		l.offer(r, f.columns[r]...)
	}
	if modelErr := l.assignSkillModel(); err == nil {
		err = modelErr
	}
	for r := range roleCount {
		l.offer(r, strings.Fields(roles[r].usual)...)
	}
	if o.KeepAnswerIDs {
		l.offer(answerIDRole, "answer_id")
	}
	if stem, isID := strings.CutSuffix(plainName(l.name(skillRole)), "id"); isID {
		l.offer(skillNameRole, stem+"name", stem)
	}
	if err == nil {
		err = l.check(o)
	}
	return l, err
}

func (l *layout) assignAsked(o Options) (err error) {
	for r := range roleCount {
		name, given := o.Columns[r.String()]
		if !given {
			continue
		}
		l.columns[r] = l.header.find(name, r)
		if r == skillRole && !l.has(r) {
			l.columns[r] = l.header.find("KC "+name, r)
		}
		switch {
		case l.has(r):
		case name == "" || strings.EqualFold(name, None):
			l.refused[r] = true
		case r == skillRole && o.SeveralFiles:
			l.refused[r], l.noSkillColumn = true, l.noSuchColumn(r, name)
		case err == nil:
			err = l.noSuchColumn(r, name)
		}
	}
	return err
}

func (l *layout) noSuchColumn(r role, name string) error {
	return fmt.Errorf("--columns %s=%s: there is no such column; the columns are %s", r, name, quoteAll(l.header.names))
}

// skillModelName also matches what R and SQL make of the name: KC..Default. and kc_default.
var skillModelName = regexp.MustCompile(`(?i)^KC[^\pL\d]+(.+?)[^\pL\d]*$`)

// assignSkillModel chooses among DataShop's "KC (model)" columns. The two that it makes for every
// data set are not skills.
func (l *layout) assignSkillModel() error {
	if l.has(skillRole) || l.refused[skillRole] {
		return nil
	}
	var models []string
	for _, name := range l.header.names {
		match := skillModelName.FindStringSubmatch(name)
		if match == nil || l.format.separator != dataShopSeparator && !strings.Contains(name, "(") {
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
			return errors.New(choice)
		}
		models, l.notes = []string{"Default"}, append(l.notes, "the Default skill model is used: "+choice)
	}
	for _, model := range models {
		l.offer(skillRole, "KC "+plainName(model))
	}
	return nil
}

// check reports the roles that a log cannot do without, and columns that cannot be told apart.
func (l *layout) check(o Options) error {
	var missing, flags []string
	need := func(r role, lacking bool, what string) {
		if lacking {
			missing, flags = append(missing, what), append(flags, r.String()+"=NAME")
		}
	}
	need(userRole, !l.has(userRole), "the learner")
	need(skillRole, !l.has(skillRole) && !l.has(itemRole), "the skill or item")
	need(correctRole, !l.has(correctRole) && (!l.refused[correctRole] || !o.KeepUnanswered), "the outcome")
	if missing != nil {
		return fmt.Errorf("no column for %s among %s; name yours with --columns %s",
			strings.Join(missing, " or "), quoteAll(l.header.names), strings.Join(flags, ","))
	}
	for r := range roleCount {
		if r == skillRole || r == skillNameRole {
			continue
		}
		if len(l.columns[r]) > 1 && roles[r].joiner == "" {
			return fmt.Errorf("--columns %s takes one column", r)
		}
		for _, column := range l.columns[r] {
			if name := l.header.names[column]; slices.Contains(l.header.names[column+1:], name) {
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
