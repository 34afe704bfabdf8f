package format

import "cldkt-gpu/data/internal/source"

// format describes a kind of log. To add a table of another system, add an entry to formats.
type format struct {
	name string
	// signature lists the columns that together identify the format. Without one, and without
	// lines, the format is used only when asked for.
	signature []string
	// columns gives, by role, names to try before the usual ones. "a+b" joins two columns.
	columns map[role][]string
	// lines, in a file with several lines for each learner, names what each line after the first
	// lists. first says what the first holds.
	lines, first []string
	// lists says that a row is a learner, with a list in each cell.
	lists bool
	// numbered says that learners have no ids and are told apart by their place in the file.
	numbered  bool
	keep      filter
	separator string // between the skills of a cell
	timeUnit  string
}

// filter leaves out the rows whose cell in a column is not a given number.
type filter struct {
	column string
	equals float64
	reason Reason
}

var (
	anyTable = &format{name: "table"}
	// questionTable gives the skills of items that another file holds the answers to.
	questionTable = &format{name: "questions"}

	stepItem = []string{"Problem Name+Step Name"}
	stepTime = []string{"First Transaction Time", "Step Start Time", "Step End Time"}
)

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
		keep:      filter{"Attempt At Step", 1, NotFirstAttempt},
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
		keep: filter{"content_type_id", 0, Lecture}, timeUnit: "ms",
	},
	{
		name: "pykt-csv", signature: []string{"uid", "responses"}, lists: true,
		keep: filter{"selectmasks", 1, Padding}, separator: "_",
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
