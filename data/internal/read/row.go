package read

import (
	"math"
	"slices"
	"strings"
)

// The limits on rows. Package data has the rest.
const (
	MaxRows    = 1_000_000_000
	MaxItems   = 20_000_000
	MaxIDBytes = 16 << 10
	// Folds is the highest fold that a file may name.
	Folds = 5
)

// Outcome is the result of one answer.
type Outcome = uint8

// The outcomes.
const (
	Wrong Outcome = iota
	Right
	Unanswered
)

// NoOrder stands for a row's missing order id.
const NoOrder = math.MinInt64

// Row is an answer, or one skill of one, but for its time: that is known only at the end. Its
// strings last until the next row.
type Row struct {
	Learner, Item string
	// Skills is the cell as it was written, and SkillName any name beside it.
	Skills, SkillName string
	AnswerID          string
	Outcome           Outcome
	Fold              int8  // as written, or -1
	Group             uint8 // of the paths that were given
	// Part counts the exports that the log came in: its files, and any that were appended with their headers.
	Part int32
}

// Fault is an error in the Learner, Item or Skills of a Row. Reading adds the line and the column.
type Fault struct {
	Role Role
	error
}

// Blame marks an error as the fault of a role's cell.
func Blame(role Role, err error) error { return Fault{role, err} }

// Reason is why a row is not an answer of its own.
type Reason string

// The reasons for leaving a row out.
const (
	NoOutcome       Reason = "no_outcome"
	NoLearner       Reason = "no_learner"
	NotFirstAttempt Reason = "not_first_attempt"
	Lecture         Reason = "lecture"
	Padding         Reason = "padding"
	RepeatedHeader  Reason = "repeated_header"
	TotalsRow       Reason = "totals_row"
	Filtered        Reason = "filtered"
	OtherEvent      Reason = "other_event"
	NoAnswerKey     Reason = "no_answer_key"
	Voided          Reason = "voided"
)

// grade gives the current row its outcome, or says why it is left out.
func (t *table) grade(row *Row) (_ Reason, err error) {
	graded := Correct
	if t.has(Answer) {
		graded = Answer
	}
	cell := t.cell(graded)
	if reason := t.notAnAnswer(row, cell); reason != "" {
		return reason, nil
	}
	t.countJoins()
	switch {
	case graded == Answer:
		key := t.cell(AnswerKey)
		row.Outcome = t.grader.compare(cell, key)
		if IsMissing(key) && !IsMissing(cell) {
			return NoAnswerKey, nil
		}
	case !t.has(Correct):
		row.Outcome = Unanswered
	default:
		if row.Outcome, err = t.grader.outcome(cell, t.fullMarks()); err != nil && IsTotal(row.Learner) {
			return TotalsRow, nil
		} else if err != nil {
			return "", t.fail(Correct, err)
		}
	}
	return "", nil
}

// fullMarks is what the current row's score is out of, or 0 if nothing says. It is below 0 if it is not marked.
func (t *table) fullMarks() float64 {
	if !t.has(FullMarks) {
		return t.question.Full
	}
	return t.fullMarksInRow()
}

func (t *table) fullMarksInRow() float64 {
	places := t.Roles[Correct].Places
	if IsFilled(t.firstFilled(Columns{Places: places[:len(places)-1]})) {
		return 0
	}
	full, given := ParseNumber(t.cell(FullMarks))
	if given && full == 0 {
		return -1
	}
	return full
}

func (t *table) notAnAnswer(row *Row, outcome string) Reason {
	var reason Reason
	if t.Drops != nil {
		reason = t.dropped()
	}
	switch {
	case t.Lists != nil && outcome == "-1":
		return Padding
	case len(outcome) != 1 && t.repeatsHeader():
		return RepeatedHeader
	case reason == NotFirstAttempt && outcome == "":
		return NoOutcome
	case reason != "":
		return reason
	case t.sumsUp, row.Item == "" && row.Skills == "" && t.Remarks.Places == nil && IsTotal(row.Learner):
		return TotalsRow
	// Where any cell passes for an outcome, only its label gives such a row away.
	case (!t.grader.plain || t.has(Answer)) && len(t.row[0]) == len("total") && strings.EqualFold(t.row[0], "total"):
		return TotalsRow
	case row.Learner == "":
		return NoLearner
	}
	return ""
}

// repeatsHeader knows the header of a file that was appended to another.
func (t *table) repeatsHeader() bool {
	for place, name := range t.Names[:t.needed] {
		if name != trim(strings.TrimPrefix(t.row[place], "\ufeff")) {
			return false
		}
	}
	return t.needed > 0
}

// IsTotal knows the label of a row that sums up the others.
func IsTotal(cell string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum", "average", "mean", "overallaverage",
		"groupaverage", "classaverage"}, PlainName(cell))
}
