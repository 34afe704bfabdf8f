package format

import (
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
	answerRole
	answerKeyRole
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
	orderRole: {"order", "", `order_id problem_log_id log_id action_num order`},
	foldRole:  {"fold", "", `fold`},
	answerRole: {"answer", "", `user_answer student_answer given_answer chosen_answer selected_answer student_response
		selected_option chosen_option answer_value answer choice response`},
	answerKeyRole: {"answer_key", "", `correct_answer answer_key right_answer correct_option correct_choice correct_response
		expected_answer key solution answer correct`},
	answerIDRole: {"answer_id", "", `answer_id`},
}

func (r role) String() string { return roles[r].name }

func (r role) usual() []string { return strings.Fields(roles[r].usual) }

var allRoles = func() (list []role) {
	for r := range roleCount {
		list = append(list, r)
	}
	return list
}()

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
		if slices.ContainsFunc(r.usual(), sameName(name)) {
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

// newHeader can also let a nested field like event.user_id go by its last name.
func newHeader(names []string, byLastName bool) header {
	h := header{names, map[string][]int{}}
	for i, name := range names {
		if plain := plainName(name); plain != "" && !isImplied(name) {
			h.places[plain] = append(h.places[plain], i)
		}
	}
	for i, name := range names {
		if last := plainName(name[strings.LastIndex(name, ".")+1:]); byLastName && last != "" && h.places[last] == nil {
			h.places[last] = []int{i}
		}
	}
	return h
}

// find returns the column of a name or, if it may repeat, all of them.
func (h header) find(name string, repeats bool) []int {
	places := h.places[plainName(name)]
	if i := slices.Index(h.names, name); i >= 0 && name != "" && (!repeats || places == nil) {
		return []int{i}
	}
	if isImplied(name) {
		return nil
	} else if !repeats && len(places) > 1 {
		return places[:1]
	}
	return places
}
