package format

import (
	"regexp"
	"slices"

	"cldkt-gpu/data/internal/source"
)

// format describes a kind of log. To add a table of another system, add an entry to formats.
type format struct {
	name string
	// signature lists the columns that together identify the format. Without one, and without lines or
	// questions, the format is used only when asked for.
	signature []string
	// columns gives, by role, names to try before the usual ones, and learner those to try after them.
	// "a+b" joins two columns, and "a|b" is the first that is filled.
	columns map[role][]string
	learner []string
	// questions matches the headings of a wide table's questions. Its groups are the item and any marks.
	questions *regexp.Regexp
	// lines, in a file with several lines for each learner, names what each line after the first
	// lists. first says what the first holds.
	lines, first []string
	// lists says that a row is a learner, with a list in each cell.
	lists bool
	// numbered says that learners have no ids and are told apart by their place in the file.
	numbered bool
	keep     condition
	// rules holds the format's Join, NoResponse and BlankIsWrong.
	rules     Rules
	passScore *float64
	separator string // between the skills of a cell
	timeUnit  string
	// roundsTimes says that two attempts may share a time, though it is written to the second.
	roundsTimes bool
}

// matches reports whether a header identifies the format.
func (f *format) matches(s *shape) bool {
	lacks := func(name string) bool {
		found, _ := find([]section{{header: s.header}}, name, userRole)
		return found == nil
	}
	if f.questions != nil && !slices.ContainsFunc(s.header.names, f.questions.MatchString) {
		return false
	}
	return (f.signature != nil || f.questions != nil) && !slices.ContainsFunc(f.signature, lacks)
}

var (
	anyTable  = &format{name: "table"}
	wideTable = &format{name: "wide", learner: []string{"name", "full name", "last name+first name", "surname+first name",
		"email address", "id", "person", "subject", "subject_id", "respondent", "respondent_id", "examinee", "candidate", "row name"}}

	stepItem = []string{"Problem Name+Step Name"}
	stepTime = []string{"First Transaction Time", "Step Start Time", "Step End Time"}
)

const xAPIActor = "actor.account.name|actor.mbox|actor.mbox_sha1sum|actor.openid"

// formats are tried in this order.
var formats = []*format{
	{name: "assistments2009", signature: []string{"order_id", "assistment_id", "problem_id", "user_id"}},
	{
		name: "assistments2012", signature: []string{"problem_log_id", "problem_id", "user_id", "start_time"},
		columns: map[role][]string{timeRole: {"start_time"}},
	},
	{
		name: "forget-se", signature: []string{"user_id", "qid", "sequence_id", "log_id"},
		columns: map[role][]string{skillRole: {"sequence_id"}, timeRole: {"log_id"}}, timeUnit: "s",
	},
	{
		name: "assistments2015", signature: []string{"user_id", "log_id", "sequence_id"},
		columns: map[role][]string{skillRole: {"skill_id", "skill", "sequence_id"}},
	},
	{
		name: "assistments2017", signature: []string{"problemId", "startTime", "action_num"},
		columns: map[role][]string{userRole: {"studentId", "ITEST_id"}, timeRole: {"startTime"}},
	},
	{
		name: "datashop-transactions", signature: []string{"Anon Student Id", "Attempt At Step", "Outcome"},
		columns:   map[role][]string{userRole: {"Anon Student Id"}, itemRole: stepItem, correctRole: {"Outcome"}, timeRole: {"Time"}},
		keep:      condition{column: "Attempt At Step", values: []string{"1"}, reason: NotFirstAttempt},
		separator: dataShopSeparator,
	},
	{
		name: "datashop-steps", signature: []string{"Anon Student Id", "First Attempt"},
		columns:   map[role][]string{itemRole: stepItem, correctRole: {"First Attempt"}, timeRole: stepTime},
		separator: dataShopSeparator,
	},
	{
		name: "kddcup2010", signature: []string{"Anon Student Id", "Correct First Attempt"},
		columns:   map[role][]string{itemRole: stepItem, correctRole: {"Correct First Attempt"}, timeRole: stepTime},
		separator: dataShopSeparator,
	},
	{
		name: "riiid", signature: []string{"content_id", "content_type_id", "answered_correctly"},
		keep: condition{column: "content_type_id", values: []string{"0"}, reason: Lecture}, timeUnit: "ms",
	},
	{
		name: "ednet-kt1", signature: []string{"timestamp", "solving_id", "question_id", "user_answer"},
		columns: map[role][]string{answerRole: {"user_answer"}, answerKeyRole: {"correct_answer"}},
		learner: []string{fileColumn}, timeUnit: "ms",
	},
	{
		name: "eedi", signature: []string{"QuestionId", "UserId", "AnswerId", "IsCorrect"},
		columns: map[role][]string{skillRole: {"SubjectId"}, timeRole: {"DateAnswered"}},
	},
	{
		name: "junyi2015", signature: []string{"user_id", "exercise", "time_done", "problem_number"},
		columns: map[role][]string{timeRole: {"time_done"}}, rules: Rules{Join: []string{"exercise=name"}},
	},
	{
		name: "junyi2019", signature: []string{"timestamp_TW", "uuid", "ucid", "upid"},
		columns: map[role][]string{
			userRole: {"uuid"}, itemRole: {"upid"}, skillRole: {"level4_id", "ucid"}, timeRole: {"timestamp_TW"}, orderRole: {"problem_number"},
		},
		rules: Rules{Join: []string{"ucid"}}, roundsTimes: true,
	},
	{
		name: "progsnap2", signature: []string{"EventType", "SubjectID", "EventID|CodeStateID"},
		columns: map[role][]string{
			userRole: {"SubjectID"}, itemRole: {"ProblemID", "AssignmentID"}, correctRole: {"Correct", "Score"},
			timeRole: {"ServerTimestamp", "ClientTimestamp"},
		},
		keep: condition{column: "EventType", values: []string{"Submit", "Run.Program"}, firstScored: true, reason: OtherEvent},
	},
	{
		name: "slepemapy", signature: []string{"user", "place_asked", "place_answered"},
		columns: map[role][]string{
			itemRole: {"place_asked"}, answerRole: {"place_answered"}, answerKeyRole: {"place_asked"}, timeRole: {"inserted"},
		},
		rules: Rules{BlankIsWrong: true},
	},
	{
		name: "anki", signature: []string{"card_id|cid", "review_rating|ease", "review_time|lastIvl"},
		columns: map[role][]string{itemRole: {"card_id", "cid"}, correctRole: {"review_rating", "ease"}, timeRole: {"review_time", "id"}},
		learner: []string{fileColumn}, passScore: new(2.0), rules: Rules{NoResponse: []string{"0"}},
	},
	{
		name: "xapi", signature: []string{xAPIActor, "verb.id", "object.id"},
		columns: map[role][]string{
			userRole: {xAPIActor}, itemRole: {"object.id"}, correctRole: {"result.success|result.score.scaled"}, timeRole: {"timestamp|stored"},
		},
		keep: condition{column: "verb.id", values: []string{"*/answered"}, reason: OtherEvent},
	},
	{
		name: "moodle", questions: regexp.MustCompile(`^(\pL{1,2}\.? \d+) /(\d+[.,]\d+)$`),
		columns: map[role][]string{userRole: {"Email address", "Username", "ID number"}, timeRole: {"Started on", "Started"}},
		learner: wideTable.learner, rules: Rules{NoResponse: []string{"Requires grading", "Not yet graded"}},
	},
	{
		name: "google-forms", signature: []string{"Timestamp", "Total score"}, questions: regexp.MustCompile(`(?is)^(.+) \[Score\]$`),
		columns: map[role][]string{userRole: {"Username", "Email address"}}, learner: []string{"name", "full name", "your name", rowColumn},
	},
	{
		name: "pykt-csv", signature: []string{"uid", "responses"}, lists: true,
		keep: condition{column: "selectmasks", values: []string{"1"}, reason: Padding}, separator: "_",
	},
	{
		name: "edudata", signature: source.PairsHeader, numbered: true,
		columns: map[role][]string{userRole: source.PairsHeader[:1]},
	},
	{name: "gervet", timeUnit: "s"},
	{
		name: "pykt", first: []string{"user", lengthCell}, separator: "_",
		lines: []string{"questions", "concepts", outcomesLine, "timestamps", "durations"},
	},
	{name: "akt4", first: []string{"index", "user"}, lines: []string{"items", "skills", outcomesLine}},
	{name: "akt3", first: []string{"index", "user"}, lines: []string{"skills", outcomesLine}},
	{name: "dkvmn", first: []string{lengthCell}, lines: []string{"skills", outcomesLine}, numbered: true},
	{name: "dkvmn4", first: []string{lengthCell}, lines: []string{"items", "skills", outcomesLine}, numbered: true},
	wideTable,
	anyTable,
}

// Formats lists the values of Options.Format.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}
