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
	Fold              int8 // as written, or -1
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
)

// notAnAnswer says why a row is left out, or returns "".
func notAnAnswer(t *table, user, item, skill, correct string) Reason {
	switch {
	case t.format.lists && correct == "-1":
		return Padding
	case len(correct) > 1 && correct == t.header.names[t.columns[correctRole][0]] && strings.TrimPrefix(user, "\ufeff") == t.name(userRole):
		return RepeatedHeader
	case !t.passesFilter():
		if t.format.keep.reason == NotFirstAttempt && correct == "" {
			return NoOutcome
		}
		return t.format.keep.reason
	case user == "":
		return NoLearner
	case item == "" && skill == "" && isTotal(user):
		return TotalsRow
	}
	return ""
}

func isTotal(cell string) bool {
	return slices.Contains([]string{"total", "totals", "grandtotal", "sum", "average", "mean"}, plainName(cell))
}
