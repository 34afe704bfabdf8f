// Package data reads answer logs into learners' histories.
package data

// Protocol says what counts as one step of a history.
type Protocol string

const (
	// Answers makes one step of each real answer, however many skills it has.
	Answers Protocol = "answers"
	// Paper makes a step of every row and drops learners with under five, as published tables do.
	// An answer written once per skill then shows the model its own outcome.
	Paper Protocol = "paper"
)

// Outcome is the result of one answer.
type Outcome = uint8

// The outcomes. Unanswered marks a question that is not asked yet.
const (
	Wrong Outcome = iota
	Right
	Unanswered
)

// None stands for a missing item or skill set.
const None = -1

// Folds is the number of cross-validation folds.
const Folds = 5

// Log is every learner's history, as columns with one element per answer. A learner's answers lie
// together, oldest first. Ids are the user's own strings, numbered in order of first appearance.
type Log struct {
	Protocol                Protocol
	Learners, Skills, Items []string

	// Learner l owns answers Start[l] to Start[l+1].
	Start []int32
	// Fold is each learner's fold, 1 to Folds, or 0 for one who is never tested. It is nil when the
	// file has no folds.
	Fold []uint8

	// Skill set s is SetSkills[SetStart[s]:SetStart[s+1]]: one or more skills, ascending.
	SetStart, SetSkills []int32

	SkillSet []int32 // or None
	Item     []int32 // or None; nil when the file has no items
	Time     []int64 // Unix milliseconds; nil when the file has no times
	Outcome  []Outcome
	// Order ranks the answers as they stood in the input.
	Order []int32

	Summary Summary
}

// Len counts the answers.
func (l *Log) Len() int { return len(l.Outcome) }

// SkillsOf returns the skills of one answer.
func (l *Log) SkillsOf(answer int) []int32 {
	set := l.SkillSet[answer]
	if set == None {
		return nil
	}
	return l.SetSkills[l.SetStart[set]:l.SetStart[set+1]]
}
