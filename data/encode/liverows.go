package encode

import (
	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// Sheet is a few rows that are written again and again, for learners whose history is no log. It takes
// questions as Spell or a log gives them, and is for one goroutine at a time.
type Sheet struct {
	writer
	rows      *Rows
	written   int
	question  features.Question
	excerpt   features.Excerpt
	described []int16
}

// NewSheet has room for so many rows, each with spare feature columns after the pipeline's.
func (p *Pipeline) NewSheet(rows, spare int) *Sheet { return p.newSheet(rows, p.Width()+spare) }

func (p *Pipeline) newSheet(rows, width int) *Sheet {
	s := &Sheet{
		writer:    p.newWriter(),
		rows:      newRows(rows, width, features.Everything.Columns(width)),
		described: p.newRow(),
	}
	s.rows.addColumns(false)
	s.Finish()
	return s
}

// Inputs stays in place, so a session on the CPU sees each new writing.
func (s *Sheet) Inputs() *ops.Inputs { return &s.rows.Inputs }

// Clear starts again from the first row.
func (s *Sheet) Clear() {
	s.reset()
	s.written = 0
}

// Pose returns a question as the history would record it. It lasts until the sheet's next call.
func (s *Sheet) Pose(q data.Question) *features.Question {
	s.ask(q)
	return &s.question
}

func (s *Sheet) ask(q data.Question) asked {
	a := asked{set: s.addSet(s.pipeline.SkillsOf(q)), item: data.None, time: q.Time.UnixMilli()}
	if q.Item != "" {
		a.item, a.itemKey = s.addItem(q.Item), Key(q.Item)
	}
	s.prime(s.pipeline.primers, a, &s.question.Prior)
	s.pose(&s.question, a)
	return a
}

// Add is Pose that also writes the question's row, and returns that row's features.
func (s *Sheet) Add(history *features.History, a data.Answer) (*features.Question, []int16) {
	row := s.written
	s.written++
	s.writeIDs(&s.rows.Inputs, row, s.ask(a.Question))
	s.rows.Outcomes[row] = a.Outcome()
	s.excerpt.Take(history, &s.question)
	s.describe(&s.excerpt.Ledger, &s.excerpt.Question, s.described)
	finish(s.pipeline.finishers, s.described)
	copy(s.rows.own.row(row), s.described[:s.pipeline.Width()])
	return &s.question, s.rows.own.row(row)
}

// Finish must follow the last Add, before a session reads the rows.
func (s *Sheet) Finish() { s.list(&s.rows.Inputs) }
