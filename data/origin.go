package data

import (
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/chunked"
)

// origins ties answers to the rows that they came from, for Options.MapRows and Options.KeepAnswerIDs.
type origins struct {
	ids chunked.List[string] // of each collected row
	// into is, for each collected row, the row that it was merged into, or None. It is nil unless asked for.
	into []int32
	// byID says that ids were asked for, and that the file has a column of them or is an export. Every row is then
	// kept, and only those that share an id are merged.
	byID bool
	// sent has each row's question, and questions each by its cells. Both are only for an export's import.
	sent      chunked.List[*sentQuestion]
	questions map[[2]string]*sentQuestion
}

func (o *origins) add(row *read.Row) {
	id := row.AnswerID
	if o.questions != nil {
		o.sent.Add(o.sentQuestion(row))
	} else if read.IsMissing(id) {
		id = ""
	}
	o.ids.Add(strings.Clone(id))
}

// apart reports whether two rows must stay two answers, as they do not share an id.
func (o *origins) apart(a, b int32) bool {
	return o.byID && (*o.ids.At(int(a)) == "" || *o.ids.At(int(a)) != *o.ids.At(int(b)))
}

func (o *origins) merged(row, into int32) {
	if o.into != nil {
		o.into[row] = into
	}
}

// traceOrigins fills in the log's RowAnswer and AnswerID. Rows has the row that each answer came from.
func (b *Builder) traceOrigins(l *Log, rows []int32) {
	o := &b.origins
	if o.into == nil {
		return
	}
	answerOf := nones(len(o.into))
	for answer, row := range rows {
		answerOf[row] = int32(answer)
	}
	for row, into := range o.into {
		for ; into != None; into = o.into[into] {
			answerOf[row] = answerOf[into]
		}
	}
	l.sent = take(&o.sent, rows, func(q *sentQuestion) *sentQuestion { return q })
	if o.byID {
		l.AnswerID = make([]string, len(rows))
		for row, answer := range answerOf {
			if answer != None && l.AnswerID[answer] == "" {
				l.AnswerID[answer] = *o.ids.At(row)
			}
		}
	}
	if b.options.MapRows {
		l.RowAnswer = nones(b.found.Taken.Len())
		for row := range l.RowAnswer {
			if *b.found.Taken.At(row) {
				l.RowAnswer[row], answerOf = answerOf[0], answerOf[1:]
			}
		}
	}
}

func nones(n int) []int32 {
	return slices.Repeat([]int32{None}, n)
}

// FirstRows gives each learner's first row that became an answer, counted from 1. The log needs its RowAnswer.
func (l *Log) FirstRows() map[string]int {
	firstOf := make([]int32, l.Len())
	for row, answer := range slices.Backward(l.RowAnswer) {
		if answer != None {
			firstOf[answer] = int32(row + 1)
		}
	}
	rows := make(map[string]int, len(l.Learners))
	for learner, id := range l.Learners {
		rows[id] = int(slices.Min(firstOf[l.Start[learner]:l.Start[learner+1]]))
	}
	return rows
}
