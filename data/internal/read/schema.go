package read

// Schema says what a log's cells mean. An empty field of one that is not yet complete is still to be decided.
type Schema struct {
	Format string `json:"format"`
	Sheet  string `json:"sheet,omitempty"`
	// Columns gives each role's column: a name, "a+b" for several joined, "a|b" for the first filled, or None.
	Columns map[string]string `json:"columns"`
	// HomeSite is the site whose learners' ids stand without it.
	HomeSite string `json:"home_site,omitempty"`
	// Questions names the columns of a wide table that are questions.
	Questions []string `json:"question_columns,omitempty"`
	// Keys says how each side table is joined, as Rules.Join would.
	Keys     []string `json:"keys,omitempty"`
	Spelling Spelling `json:"spelling"`
	// RelativeTimes says that times count from some start of their own, not from 1970.
	RelativeTimes bool `json:"relative_times"`
	// CoarseTimes says that times are days or minutes, so that two attempts may share one.
	CoarseTimes bool    `json:"coarse_times,omitempty"`
	IDs         IDRules `json:"tidy_ids,omitempty"`
	Rules       Rules   `json:"rules,omitzero"`
	// Unused names the columns that are not read.
	Unused []string `json:"unused_columns,omitempty"`
}

// Reading is a Schema with the two choices that package data makes beside it.
type Reading struct {
	Protocol      string `json:"protocol"`
	ItemsAsSkills bool   `json:"items_as_skills"`
	Schema
}

// Spelling is how cells are written.
type Spelling struct {
	SkillSeparator string   `json:"skill_separator,omitempty"` // between the skills of one cell, or None
	TimeUnit       string   `json:"time_unit,omitempty"`       // of numeric times: one of TimeUnits
	DateOrder      string   `json:"date_order,omitempty"`      // of dates like 01/02/2024: dmy or mdy
	PassScore      *float64 `json:"pass_score,omitempty"`      // the lowest score that is right
}

// Rules say what a file cannot show of itself. A list of just None sets aside that of a trained model.
type Rules struct {
	// Encoding is that of text files, by any of its names on the web.
	Encoding string `json:"encoding,omitempty"`
	// Wide names the columns that are questions: NAME, FIRST..LAST, or a pattern with *.
	Wide []string `json:"wide,omitempty"`
	// Join names the keys of side tables: NAME, or LOG_COLUMN=SIDE_COLUMN.
	Join []string `json:"join,omitempty"`
	// Where keeps the rows that meet every condition: COLUMN=VALUE,... or COLUMN!=VALUE,...
	Where []string `json:"where,omitempty"`
	// Right lists the outcomes that are right, all others being wrong, and NoResponse those that are neither.
	Right        []string `json:"right,omitempty"`
	NoResponse   []string `json:"no_response,omitempty"`
	BlankIsWrong bool     `json:"blank_is_wrong,omitempty"`
	// Duplicates says whether rows that repeat, with no time to tell them apart, are kept or dropped.
	Duplicates string `json:"duplicates,omitempty"`
	// KeepsRetries says that the duplicates to drop are those of overlapping exports, and not rows side by side.
	KeepsRetries bool `json:"keeps_retries,omitempty"`
	// ExactIDs keeps 12.0 apart from 12. Schema.IDs remembers it.
	ExactIDs bool `json:"-"`
}

// The values of Rules.Duplicates.
const (
	KeepDuplicates = "keep"
	DropDuplicates = "drop"
)

// None, as a column, a separator or a rule, says that there is not one.
const None = "none"

// The columns that every table has without writing them, and then the two that a wide table adds.
const (
	FileColumn     = "@file"
	FolderColumn   = "@folder"
	RowColumn      = "@row"
	QuestionColumn = "@question"
	CellColumn     = "@cell"
)

// Role is what a column means.
type Role int

// The roles. An earlier one has first pick of the columns.
const (
	User Role = iota
	Correct
	Item
	Skill
	SkillName
	Time
	Order
	Fold
	Answer
	AnswerKey
	AnswerID
	// FullMarks is what the last of the outcome's columns is out of.
	FullMarks
	// Site is where a learner's id was issued. Two sites may give one id to two people.
	Site
	// Continues is 1 in a row that gives a further skill of the answer above it.
	Continues
	RoleCount
)

var roleNames = [RoleCount]string{"user", "correct", "item", "skill", "skill_name", "time", "order", "fold",
	"answer", "answer_key", "answer_id", "full_marks", "site", "continues"}

func (r Role) String() string { return roleNames[r] }

// Joiner stands between the cells of a role that has several columns. It is "" if the role takes only one.
func (r Role) Joiner() string { return joiners[r] }

var joiners = [RoleCount]string{User: "/", Item: "/", Skill: ColumnSeparator, Time: " "}
