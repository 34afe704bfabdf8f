// Package data holds learners' histories: read from files or built in memory, and split for training.
package data

import (
	"iter"
	"slices"
	"time"

	"cldkt-gpu/data/internal/read"
)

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
type Outcome = read.Outcome

// The outcomes. Unanswered marks a question that is not asked yet.
const (
	Wrong      = read.Wrong
	Right      = read.Right
	Unanswered = read.Unanswered
)

// None stands for a missing item or skill set.
const None = -1

// Folds is the number of cross-validation folds.
const Folds = read.Folds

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
	// AnswerID is the id that an answer's rows share, or "" for a row with none. It is nil without
	// Options.KeepAnswerIDs, and when the file has no such column.
	AnswerID []string

	// RowAnswer has, for each row of data in input order, the answer that it became or was merged into, or
	// None. A row of empty cells counts, an empty line of text does not, and a row that holds many answers
	// counts once for each. It is nil without Options.MapRows.
	RowAnswer []int32

	// IsExport says that a store wrote the log. Remarks has the filled cells of its ExportColumn.
	IsExport bool
	Remarks  []string

	Summary Summary

	written struct{ learners, skills, items spellings }
	sent    []*sentQuestion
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

// Everyone lists all the learners, in order.
func (l *Log) Everyone() []int32 {
	all := make([]int32, len(l.Learners))
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// Set names the skills of a set.
func (l *Log) Set(set int32) []string {
	return pick(l.Skills, l.SetSkills[l.SetStart[set]:l.SetStart[set+1]])
}

// Rows returns where a learner's answers start and end.
func (l *Log) Rows(learner int32) (from, to int) {
	return int(l.Start[learner]), int(l.Start[learner+1])
}

// RowsOf yields these learners' answers in turn, each after its learner.
func (l *Log) RowsOf(learners []int32) iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		for _, learner := range learners {
			for row, end := l.Rows(learner); row < end; row++ {
				if !yield(learner, row) {
					return
				}
			}
		}
	}
}

// Length counts one learner's answers.
func (l *Log) Length(learner int32) int { return int(l.Start[learner+1] - l.Start[learner]) }

// Count counts these learners' answers.
func (l *Log) Count(learners []int32) (answers int) {
	for _, learner := range learners {
		answers += l.Length(learner)
	}
	return answers
}

// Outcomes lists these learners' outcomes in turn, to match a model's scores.
func (l *Log) Outcomes(learners []int32) (outcomes []Outcome) {
	for _, learner := range learners {
		outcomes = append(outcomes, l.Outcome[l.Start[learner]:l.Start[learner+1]]...)
	}
	return outcomes
}

// ItemOf returns an answer's item, or None.
func (l *Log) ItemOf(answer int) int32 {
	if l.Item == nil {
		return None
	}
	return l.Item[answer]
}

// Find returns the position of a learner, however their id is spelled, or -1.
func (l *Log) Find(learner string) int {
	id := l.Summary.ID(learner)
	return slices.IndexFunc(l.Learners, func(other string) bool { return ID(other) == id })
}

// Answer returns one answer in the user's own ids.
func (l *Log) Answer(row int) Answer {
	answer := Answer{Question{Skills: pick(l.Skills, l.SkillsOf(row))}, l.Outcome[row] == Right}
	if item := l.ItemOf(row); item != None {
		answer.Item = l.Items[item]
	}
	if l.Time != nil {
		answer.Time = time.UnixMilli(l.Time[row]).UTC()
	}
	return answer
}
