package data

// Options says how to read a log. The zero value recognises everything from the content.
type Options struct {
	Protocol Protocol // Answers when empty
	Format   string   // one of Formats
	// Columns maps a role (user, item, skill, correct, time, order, fold) to a column's name, or to
	// "none" to do without it.
	Columns map[string]string
	// KeepUnanswered keeps rows with an empty outcome, as Unanswered.
	KeepUnanswered bool
	// Spelling holds the user's own choices. They win over everything else.
	Spelling Spelling
	// Trained describes the log that a model was trained on. Its columns and spelling settle what a
	// small file of the same kind cannot show by itself.
	Trained *Summary
}

// Spelling is how cells are written. An empty field is decided from the content.
type Spelling struct {
	SkillSeparator string `json:"skill_separator,omitempty"` // between the skills of one cell, or "none"
	TimeUnit       string `json:"time_unit,omitempty"`       // of numeric times: s, ms, us, ns or days
	DateOrder      string `json:"date_order,omitempty"`      // of dates like 01/02/2024: dmy or mdy
}
