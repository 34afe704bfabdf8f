package data

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/format"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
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

	format.Habits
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
type Reason = format.Reason

// The reasons for merging a row, and those for leaving one out that do not show in its cells.
const (
	SkillRow     Reason = "skill_row"
	Duplicate    Reason = "duplicate"
	ShortHistory Reason = "short_history"
)

var reasonTexts = map[Reason]string{
	SkillRow:               "giving another skill of the same answer",
	Duplicate:              "recording the same answer again",
	format.NoOutcome:       "with no outcome",
	format.NoLearner:       "with no learner",
	format.NotFirstAttempt: "after the first attempt at a step",
	format.Lecture:         "of lectures",
	format.Padding:         "of padding or overlap between windows",
	format.RepeatedHeader:  "repeating the header",
	format.TotalsRow:       "of totals",
	format.Filtered:        "that --where does not keep",
	format.OtherEvent:      "of events that are not answers",
	format.NoAnswerKey:     "with no answer key",
	ShortHistory:           "of learners with under 5 rows",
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

// Short is the summary in a few lines, with no final newline.
func (s Summary) Short() string {
	lines := []string{fmt.Sprintf("%s, %s, %s, %s (%.1f%% correct)", plural(s.Learners, "learner"), plural(s.Skills, "skill"),
		plural(s.Items, "item"), plural(s.Answers, "answer"), 100*s.ShareCorrect)}
	if len(s.Merged) > 0 {
		lines = append(lines, "merged "+listCounts(s.Merged))
	}
	if len(s.LeftOut) > 0 {
		lines = append(lines, "left out "+listCounts(s.LeftOut))
	}
	if !s.HasTime {
		lines = append(lines, noTimes)
	}
	return strings.Join(append(lines, s.remarks()...), "\n")
}

const noTimes = "no times: gaps between answers count steps"

// Long is the whole summary, with no final newline.
func (s Summary) Long() string {
	var lines []string
	add := func(label string, values ...string) {
		for _, value := range values {
			lines, label = append(lines, fmt.Sprintf("%-10s%s", label, value)), ""
		}
	}
	add("format", s.Format)
	add("columns", s.columnLines()...)
	add("unused", s.unusedLines()...)
	add("rules", s.ruleLines()...)
	add("learners", commas(s.Learners))
	add("skills", commas(s.Skills))
	add("items", commas(s.Items))
	add("answers", commas(s.Answers)+" from "+plural(s.Rows, "row"))
	if s.MultiSkill > 0 {
		add("", commas(s.MultiSkill)+" with several skills")
	}
	add("correct", fmt.Sprintf("%.1f%%", 100*s.ShareCorrect))
	add("history", fmt.Sprintf("shortest %s, median %s, mean %.1f, longest %s",
		commas(s.History.Min), commas(s.History.Median), s.History.Mean, commas(s.History.Max)))
	add("times", s.timeLine())
	if s.LearnersSorted > 0 {
		add("sorted", "the rows of "+plural(s.LearnersSorted, "learner")+" were out of order")
	}
	add("folds", map[bool]string{true: "from the file", false: "drawn from the seed"}[s.HasFolds])
	add("protocol", strings.TrimPrefix(s.ProtocolLabel(), "protocol "))
	add("merged", countLines(s.Merged)...)
	add("left out", countLines(s.LeftOut)...)
	add("checksum", s.Checksum)
	add("notes", s.remarks()...)
	return strings.Join(lines, "\n")
}

func (s Summary) columnLines() (lines []string) {
	for _, role := range Roles() {
		if name, used := s.Columns[role]; used {
			line := role + " = " + format.Quote(name)
			if separator := s.Spelling.SkillSeparator; role == "skill" && separator != "" && separator != format.None {
				line += ", split at " + format.Quote(separator)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (s Summary) unusedLines() (lines []string) {
	const width = 90
	for _, name := range s.Unused {
		if last := len(lines) - 1; last < 0 {
			lines = []string{format.Quote(name)}
		} else if lines[last] += ","; len(lines[last])+len(name) > width {
			lines = append(lines, format.Quote(name))
		} else {
			lines[last] += " " + format.Quote(name)
		}
	}
	if lines == nil {
		return []string{"no column"}
	}
	return lines
}

// ruleLines are the rules in force, as their flags.
func (s Summary) ruleLines() (lines []string) {
	r := s.Rules
	for flag, values := range map[string][]string{"encoding": {r.Encoding}, "duplicates": {r.Duplicates}, "wide": r.Wide, "join": r.Join,
		"where": r.Where, "right": r.Right, "no-response": r.NoResponse} {
		for _, value := range values {
			if value != "" {
				lines = append(lines, "--"+flag+" "+format.Quote(value))
			}
		}
	}
	if r.BlankIsWrong {
		lines = append(lines, "--blank-is-wrong")
	}
	slices.Sort(lines)
	return lines
}

func (s Summary) timeLine() string {
	switch {
	case !s.HasTime:
		return noTimes
	case s.RelativeTimes:
		return "yes, in " + s.Spelling.TimeUnit + " from a start of their own"
	case s.Spelling.TimeUnit != "":
		return "yes, in " + s.Spelling.TimeUnit
	case s.Spelling.DateOrder != "":
		return "yes, dates read as " + s.Spelling.DateOrder
	}
	return "yes"
}

// remarks are the things that a user should know before trusting a figure.
func (s Summary) remarks() (remarks []string) {
	if s.ItemsAsSkills {
		remarks = append(remarks, "no skills, so each item is its own skill (if the file has them, give --columns skill=NAME)")
	}
	for _, r := range []struct {
		n          int
		noun, text string
	}{
		{s.PartialScores, "partial score", "counted as wrong (change this with --pass-score)"},
		{s.WithoutSkill, "answer", "kept with no skill"},
		{s.WithoutItem, "answer", "kept with no item"},
		{s.WithoutTime, "answer", "with no time took the time of a neighbour"},
		{s.LikeSkillRows, "answer", "kept that repeat the item and outcome before them under another skill, at another time or order id"},
	} {
		if r.n > 0 {
			remarks = append(remarks, plural(r.n, r.noun)+" "+r.text)
		}
	}
	return append(remarks, s.Notes...)
}

func countLines(counts map[Reason]int) (lines []string) {
	if len(counts) == 0 {
		return []string{"nothing"}
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, plural(counts[reason], "row")+" "+reasonTexts[reason])
	}
	return lines
}

func listCounts(counts map[Reason]int) string { return strings.Join(countLines(counts), "; ") }

func commas(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return commas(n) + " " + noun
}
