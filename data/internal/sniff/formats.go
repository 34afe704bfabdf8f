package sniff

import (
	"regexp"
	"slices"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
)

var (
	anyTable  = &format{name: "table"}
	wideTable = &format{name: "wide",
		learner: []string{"name", "full name", "last name+first name", "surname+first name",
			"email address", "id", "person", "subject", "subject_id", "respondent", "respondent_id", "examinee",
			"candidate", "row name"}}

	stepItem = []string{"Problem Name+Step Name"}
	stepTime = []string{"First Transaction Time", "Step Start Time", "Step End Time"}
)

const (
	xAPIActor       = "actor.account.name|actor.mbox|actor.mbox_sha1sum|actor.openid"
	xAPIResult      = "result.success|result.score.scaled|result.score.raw"
	xAPIInteraction = "object.definition.interactionType"
	xAPIType        = xAPIInteraction + "|object.definition.type"
)

// Under any verb, a statement with a result is an answer unless it is about a whole course, quiz or lesson. Its
// object's type says so or, if it has none, its verb.
var (
	notAnswered        = isNot("verb.id", "*/answered")
	questionTypes      = []string{"", "*interaction", "*question", "*problem"}
	wholeActivityVerbs = []string{"*/completed", "*/passed", "*/failed", "*/mastered", "*/satisfied", "*/terminated",
		"*/suspended", "*/progressed", "*/exited", "*/abandoned", "*/waived"}
)

// formats are tried in this order.
var formats = []*format{
	{name: "assistments2009", signature: []string{"order_id", "assistment_id", "problem_id", "user_id"}},
	{
		name: "assistments2012", signature: []string{"problem_log_id", "problem_id", "user_id", "start_time"},
		columns: byRole{read.Time: {"start_time"}},
	},
	{
		name: "forget-se", signature: []string{"user_id", "qid", "sequence_id", "log_id"},
		columns: byRole{read.Skill: {"sequence_id"}, read.Time: {"log_id"}}, schema: timesIn("s"),
	},
	{
		name: "assistments2015", signature: []string{"user_id", "log_id", "sequence_id"},
		columns: byRole{read.Skill: {"skill_id", "skill", "sequence_id"}},
	},
	{
		name: "assistments2017", signature: []string{"problemId", "startTime", "action_num"},
		columns: byRole{read.User: {"studentId", "ITEST_id"}, read.Time: {"startTime"}},
	},
	{
		name: "datashop-transactions", signature: []string{"Anon Student Id", "Attempt At Step", "Outcome"},
		columns: byRole{read.User: {"Anon Student Id"}, read.Item: stepItem, read.Correct: {"Outcome"},
			read.Time: {"Time"}},
		drops:  []drop{dropAs(read.NotFirstAttempt, isNot("Attempt At Step", "1"))},
		schema: skillsAt(read.DataShopSeparator),
	},
	{
		name: "datashop-steps", signature: []string{"Anon Student Id", "First Attempt"},
		columns: byRole{read.Item: stepItem, read.Correct: {"First Attempt"}, read.Time: stepTime},
		schema:  skillsAt(read.DataShopSeparator),
	},
	{
		name: "kddcup2010", signature: []string{"Anon Student Id", "Correct First Attempt"},
		columns: byRole{read.Item: stepItem, read.Correct: {"Correct First Attempt"}, read.Time: stepTime},
		schema:  skillsAt(read.DataShopSeparator),
	},
	{
		name: "riiid", signature: []string{"content_id", "content_type_id", "answered_correctly"},
		drops: []drop{dropAs(read.Lecture, isNot("content_type_id", "0"))}, schema: timesIn("ms"),
	},
	{
		name: "ednet-kt1", signature: []string{"timestamp", "solving_id", "question_id", "user_answer"},
		columns: byRole{read.Answer: {"user_answer"}, read.AnswerKey: {"correct_answer"}},
		learner: []string{read.FileColumn}, schema: timesIn("ms"),
	},
	{
		name: "eedi", signature: []string{"QuestionId", "UserId", "AnswerId", "IsCorrect"},
		columns: byRole{read.Skill: {"SubjectId"}, read.Time: {"DateAnswered"}},
	},
	{
		name: "junyi2015", signature: []string{"user_id", "exercise", "time_done", "problem_number"},
		columns: byRole{read.Time: {"time_done"}},
		schema:  read.Schema{Rules: read.Rules{Join: []string{"exercise=name"}}},
	},
	{
		name: "junyi2019", signature: []string{"timestamp_TW", "uuid", "ucid", "upid"},
		columns: byRole{
			read.User: {"uuid"}, read.Item: {"upid"}, read.Skill: {"level4_id", "ucid"}, read.Time: {"timestamp_TW"},
			read.Order: {"problem_number"},
		},
		schema: read.Schema{Rules: read.Rules{Join: []string{"ucid"}}, CoarseTimes: true},
	},
	{
		name: "progsnap2", signature: []string{"EventType", "SubjectID", "EventID|CodeStateID"},
		columns: byRole{
			read.User: {"SubjectID"}, read.Item: {"ProblemID", "AssignmentID"}, read.Correct: {"Correct", "Score"},
			read.Time: {"ServerTimestamp", "ClientTimestamp"},
		},
		drops: []drop{dropAs(read.OtherEvent,
			condition{column: "EventType", values: []string{"Submit", "Run.Program"}, negated: true,
				firstScored: true})},
	},
	{
		name: "slepemapy", signature: []string{"user", "place_asked", "place_answered"},
		columns: byRole{
			read.Item: {"place_asked"}, read.Answer: {"place_answered"}, read.AnswerKey: {"place_asked"},
			read.Time: {"inserted"},
		},
		schema: read.Schema{Rules: read.Rules{BlankIsWrong: true}},
	},
	{
		name: "anki", signature: []string{"card_id|cid", "review_rating|ease", "review_time|lastIvl"},
		columns: byRole{read.Item: {"card_id", "cid"}, read.Correct: {"review_rating", "ease"},
			read.Time: {"review_time", "id"}},
		learner: []string{read.FileColumn},
		schema: read.Schema{Spelling: read.Spelling{PassScore: new(2.0)},
			Rules: read.Rules{NoResponse: []string{"0"}}},
		drops: []drop{dropAs(read.OtherEvent, is("type", "3"), is("factor", "0"))}, // previews
	},
	{
		name: "xapi", signature: []string{xAPIActor, "verb.id", "object.id"}, signedScores: true,
		columns: byRole{
			read.User: {xAPIActor}, read.Site: {"actor.account.homePage"}, read.Item: {"object.id"},
			read.Correct: {xAPIResult}, read.FullMarks: {"result.score.max"}, read.Time: {"timestamp|stored"},
		},
		drops: []drop{
			dropAs(read.OtherEvent, notAnswered, is(xAPIResult, "")),
			dropAs(read.OtherEvent, is(xAPIInteraction, "compound")),
			dropAs(read.OtherEvent, notAnswered, is(xAPIType, ""), is("verb.id", wholeActivityVerbs...)),
			dropAs(read.OtherEvent, notAnswered, isNot(xAPIType, questionTypes...), is(xAPIInteraction, "")),
		},
		voiding: &voiding{when: is("verb.id", "*/voided"), id: "id", target: "object.id",
			outranks: is("verb.id", "*/answered", "*/evaluated", "*/responded")},
	},
	{
		name: "canvas", signature: []string{"id", "n correct", "n incorrect"},
		questions: regexp.MustCompile(`(?s)^(\d+: .*)$`), marksFollow: true,
		columns: byRole{read.User: {"id"}, read.Time: {"submitted"}},
	},
	{
		name: "kahoot", signature: []string{"Question Number", "Player", "Correct / Incorrect"},
		drops: []drop{dropAs(read.OtherEvent, is("Correct Answers", ""))}, // polls
		columns: byRole{read.User: {"Player"}, read.Item: {"Question Number+Question"},
			read.Correct: {"Correct / Incorrect"}},
	},
	{
		name: "moodle", questions: regexp.MustCompile(`^(\pL{1,2}\.? \d+) /(\d+[.,]\d+)$`),
		total:   regexp.MustCompile(`/\d+[.,]\d+$`),
		columns: byRole{read.User: {"Email address", "Username", "ID number"}, read.Time: {"Started on", "Started"}},
		learner: wideTable.learner,
		schema:  read.Schema{Rules: read.Rules{NoResponse: []string{"Requires grading", "Not yet graded"}}},
	},
	{
		name: "google-forms", signature: []string{"Timestamp", "Total score"},
		questions: regexp.MustCompile(`(?is)^(.+) \[Score\]$`),
		columns:   byRole{read.User: {"Username", "Email address"}}, learner: []string{"name", "full name", "your name",
			read.RowColumn},
	},
	{
		name: "pykt-csv", signature: []string{"uid", "responses"}, lists: []string{"selectmasks"},
		columns: byRole{read.Continues: {"is_repeat"}},
		drops:   []drop{dropAs(read.Padding, isNot("selectmasks", "1"))}, schema: skillsAt("_"),
	},
	{
		name: "edudata", signature: source.PairsHeader, numbered: true,
		columns: byRole{read.User: source.PairsHeader[:1]},
	},
	{name: "gervet", schema: timesIn("s")},
	{
		name: "pyedmine", namedLines: regexp.MustCompile(`^([\w,]+);([\w,]+)$`), schema: skillsAt("_"),
		columns: byRole{
			read.Item: {"question_seq"}, read.Skill: {"concept_seq"}, read.Correct: {"correctness_seq", "correct_seq"},
			read.Time: {"time_seq"},
		},
		drops: []drop{dropAs(read.Padding, is("mask_seq", "0"))},
	},
	inLines("pykt", "user length", "questions concepts responses timestamps durations").with(skillsAt("_")),
	inLines("akt4", "index user", "items skills responses"),
	inLines("akt3", "index user", "skills responses"),
	inLines("dkvmn", "length", "skills responses"),
	inLines("dkvmn4", "length", "items skills responses"),
	wideTable,
	anyTable,
}

// Formats lists the values of Schema.Format.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// formatNamed returns nil for a name that no format has.
func formatNamed(name string) *format {
	if i := slices.Index(Formats(), name); i >= 0 {
		return formats[i]
	}
	return nil
}

// HasNoIDs reports whether a schema's learners are told apart only by their place in a file.
func HasNoIDs(s read.Schema) bool {
	return IsNumbered(s) || s.Columns[read.User.String()] == read.RowColumn
}

// IsNumbered reports whether a schema's learners are records that have no ids.
func IsNumbered(s read.Schema) bool {
	f := formatNamed(s.Format)
	return f != nil && f.numbered
}
