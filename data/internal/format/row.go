package format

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

// Row is an answer, or one skill of one, but for its time: a Reader knows that only at the end. Its
// strings last until the next row.
type Row struct {
	Learner, Item string
	// Skills is the cell as it was written, and SkillName any name beside it.
	Skills, SkillName string
	AnswerID          string
	Outcome           Outcome
	Fold              int8  // as written, or -1
	Group             uint8 // of the paths that were given
}

// Fault is an error in the Learner, Item or Skills of a Row. A Reader adds the line and the column.
type Fault struct {
	Role string // one of Roles
	error
}

// Blame marks an error as the fault of a role's cell.
func Blame(role string, err error) error { return Fault{role, err} }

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
)

// grade gives the current row its outcome, or says why it is left out.
func (t *table) grade(row *Row) (_ Reason, err error) {
	graded := correctRole
	if t.has(answerRole) {
		graded = answerRole
	}
	cell := t.cell(graded)
	if reason := t.notAnAnswer(row, cell); reason != "" {
		return reason, nil
	}
	t.countJoins()
	switch {
	case graded == answerRole:
		key := t.cell(answerKeyRole)
		if row.Outcome = t.grader.compare(cell, key); IsMissing(key) && !IsMissing(cell) {
			return NoAnswerKey, nil
		}
	case !t.has(correctRole):
		row.Outcome = Unanswered
	default:
		if row.Outcome, err = t.grader.outcome(cell, t.question.full); err != nil && isTotal(row.Learner) {
			return TotalsRow, nil
		} else if err != nil {
			return "", t.fail(correctRole, err)
		}
	}
	return "", nil
}

func (t *table) notAnAnswer(row *Row, outcome string) Reason {
	switch reason := t.filteredOut(); {
	case t.format.lists && outcome == "-1":
		return Padding
	case len(outcome) != 1 && t.repeatsHeader():
		return RepeatedHeader
	case reason == NotFirstAttempt && outcome == "":
		return NoOutcome
	case reason != "":
		return reason
	case t.sumsUp, row.Item == "" && row.Skills == "" && isTotal(row.Learner):
		return TotalsRow
	// Where any cell passes for an outcome, only its label gives such a row away.
	case (!t.grader.plain || t.has(answerRole)) && len(t.row[0]) == len("total") && strings.EqualFold(t.row[0], "total"):
		return TotalsRow
	case row.Learner == "":
		return NoLearner
	}
	return ""
}

// repeatsHeader knows the header of a file that was appended to another.
func (t *table) repeatsHeader() bool {
	for place, name := range t.header.names[:t.needed] {
		if name != trim(strings.TrimPrefix(t.row[place], "\ufeff")) {
			return false
		}
	}
	return t.needed > 0
}

func isTotal(cell string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum", "average", "mean", "overallaverage", "groupaverage", "classaverage"}, plainName(cell))
}
