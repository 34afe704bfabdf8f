package sniff

import (
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
)

// usual holds each role's usual column names, the likeliest first.
var usual = [read.RoleCount]string{
	read.User: `user_id student_id learner_id anon_student_id uid user student learner username pupil_id pupil
		student_name learner_name student_number participant_id participant person_id email player_id player`,
	read.Correct: `correct is_correct answered_correctly correctness was_correct answer_state outcome
		success result score responses response label grade`,
	read.Item: `item_id problem_id question_id exercise_id content_id qid task_id item problem question
		exercise task item_name problem_name question_name exercise_name items questions`,
	read.Skill: `skill_id skill_ids kc_id concept_id skill skill_name skills kc kc_name kcs
		knowledge_component_id knowledge_component knowledge_components concept concept_name concepts
		topic_id topic topic_name topics tags tag tag_id`,
	read.Time: `timestamp timestamp_ms timestamp_s datetime answered_at submitted_at date_answered
		event_time unix_time ts start_time created_at completed_at end_time date+time date time timestamps`,
	read.Order: `order_id problem_log_id log_id action_num order`,
	read.Fold:  `fold`,
	read.Answer: `user_answer student_answer given_answer chosen_answer selected_answer student_response
		selected_option chosen_option answer_value answer choice response`,
	read.AnswerKey: `correct_answer answer_key right_answer correct_option correct_choice correct_response
		expected_answer key solution answer correct`,
	read.AnswerID: `answer_id`,
}

func usualNames(r read.Role) []string { return strings.Fields(usual[r]) }

var allRoles = func() (list []read.Role) {
	for r := range read.RoleCount {
		list = append(list, r)
	}
	return list
}()

// Roles lists the keys of Schema.Columns.
func Roles() (names []string) {
	for _, r := range allRoles {
		names = append(names, r.String())
	}
	return names
}

// roleNamed takes a role's name, or one of its usual column names.
func roleNamed(name string) (read.Role, bool) {
	if r := slices.IndexFunc(Roles(), sameName(name)); r >= 0 {
		return read.Role(r), true
	}
	for r := range read.RoleCount {
		if slices.ContainsFunc(usualNames(r), sameName(name)) {
			return r, true
		}
	}
	return 0, false
}

func sameName(name string) func(string) bool {
	return func(other string) bool { return read.PlainName(other) == read.PlainName(name) }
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
		if plain := read.PlainName(name); plain != "" && !isImplied(name) {
			h.places[plain] = append(h.places[plain], i)
		}
	}
	for i, name := range names {
		if last := read.PlainName(lastName(name)); byLastName && last != "" && h.places[last] == nil {
			h.places[last] = []int{i}
		}
	}
	return h
}

func lastName(nested string) string { return nested[strings.LastIndex(nested, ".")+1:] }

// hasAll takes names as Schema.Columns does.
func (h header) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		found, _ := find([]section{{header: h}}, name, read.User)
		return found == nil
	})
}

// find returns the column of a name or, if it may repeat, all of them.
func (h header) find(name string, repeats bool) []int {
	places := h.places[read.PlainName(name)]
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
