package data

import (
	"cmp"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"
)

// Summary says what was read. It is stored with a trained model. Its rows add up: Rows is Answers
// plus everything in Merged and LeftOut.
type Summary struct {
	Protocol     Protocol `json:"protocol"`
	Leak         Leak     `json:"multi_skill_leak"`
	Learners     int      `json:"learners"`
	Skills       int      `json:"skills"`
	Items        int      `json:"items"`
	Answers      int      `json:"answers"`
	ShareCorrect float64  `json:"share_correct"`
	History      Lengths  `json:"history_length"`
	HasTime      bool     `json:"has_time"`
	HasFolds     bool     `json:"has_folds"`
	Checksum     string   `json:"checksum"`

	Schema
	// ItemsAsSkills says that the file has no skills, so each item is its own.
	ItemsAsSkills bool `json:"items_as_skills"`

	Rows    int            `json:"rows"`
	Merged  map[Reason]int `json:"merged"`
	LeftOut map[Reason]int `json:"left_out"`

	MultiSkill     int `json:"answers_with_several_skills"`
	WithoutSkill   int `json:"answers_without_skill"`
	WithoutItem    int `json:"answers_without_item"` // in a log that has items
	WithoutTime    int `json:"answers_without_time"` // in a log that has times
	LikeSkillRows  int `json:"answers_like_skill_rows"`
	Unanswered     int `json:"unanswered,omitempty"`
	PartialScores  int `json:"partial_scores"`
	LearnersSorted int `json:"learners_sorted"`

	Notes []string `json:"notes,omitempty"`
	// SkillNames holds, by id, the names that the file gives beside its skill ids.
	SkillNames map[string]string `json:"skill_names,omitempty"`

	// inherited is how the course of an export reads its own files.
	inherited *Reading
}

// Lengths describes how many answers learners have.
type Lengths struct {
	Min    int     `json:"min"`
	Median int     `json:"median"`
	Mean   float64 `json:"mean"`
	Max    int     `json:"max"`
}

// Leak says whether an answer written once per skill can show the model its own outcome.
type Leak string

// The states of the multi-skill leak.
const (
	LeakUndone  Leak = "undone"
	LeakKept    Leak = "kept"    // by the paper protocol
	LeakUnknown Leak = "unknown" // the file does not show which rows are one answer
)

// Reason is why a row is not an answer of its own.
type Reason = read.Reason

// The reasons for merging a row, and those for leaving one out that do not show in its cells.
const (
	SkillRow     Reason = "skill_row"
	Duplicate    Reason = "duplicate"
	ShortHistory Reason = "short_history"
)

var reasonTexts = map[Reason]string{
	SkillRow:             "giving another skill of the same answer",
	Duplicate:            "recording the same answer again",
	read.NoOutcome:       "with no outcome",
	read.NoLearner:       "with no learner",
	read.NotFirstAttempt: "after the first attempt at a step",
	read.Lecture:         "of lectures",
	read.Padding:         "of padding or overlap between windows",
	read.RepeatedHeader:  "repeating the header",
	read.TotalsRow:       "of totals",
	read.Filtered:        "that {Where} does not keep",
	read.OtherEvent:      "of events that are not answers",
	read.NoAnswerKey:     "with no answer key",
	read.Voided:          "that another statement voids or repeats",
	ShortHistory:         "of learners with under 5 rows",
}

// ForModel is what a model may keep of the summary: nothing that could name a learner, as a note may. A model
// that is trained on an export reads files and requests as the store's last model did.
func (s Summary) ForModel() Summary {
	if own := s.Schema; s.inherited != nil {
		s.Schema, s.inherited = s.inherited.Schema, nil
		s.IDs, s.RelativeTimes, s.CoarseTimes = own.IDs, own.RelativeTimes, own.CoarseTimes
		s.Rules.Duplicates, s.Rules.KeepsRetries = own.Rules.Duplicates, own.Rules.KeepsRetries
	}
	s.Schema, s.Notes = sniff.ToRemember(s.Schema), nil
	return s
}

// SkillName is the name that the file gave a skill id, or else the id.
func (s Summary) SkillName(id string) string { return cmp.Or(s.SkillNames[id], id) }

// ProtocolLabel is the text that goes beside every AUC.
func (s Summary) ProtocolLabel() string {
	label := "protocol " + string(s.Protocol)
	switch {
	case s.Leak == LeakKept:
		return label + ": every row is scored, so a multi-skill answer can leak its outcome"
	case s.Leak == LeakUndone:
		return label + ": one prediction per answer"
	case s.Items == 0:
		return label + ": with no items, a multi-skill leak cannot be ruled out"
	}
	return label + ": a multi-skill leak cannot be ruled out"
}
