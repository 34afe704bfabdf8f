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
	// Inputs stays in place, so a session that is opened on it sees each new writing.
	Inputs   ops.Inputs
	rows     int
	question posed
}

// NewSheet has room for so many rows, each with spare feature columns after the pipeline's.
func (p *Pipeline) NewSheet(rows, spare int) *Sheet { return p.newSheet(rows, p.Width()+spare) }

func (p *Pipeline) newSheet(rows, width int) *Sheet {
	s := &Sheet{writer: writer{pipeline: p}, Inputs: newInputs(rows, width), question: posed{primers: p.primers}}
	s.Clear()
	s.Finish()
	return s
}

// Clear starts again from the first row.
func (s *Sheet) Clear() {
	s.reset()
	s.rows = 0
}

// Pose returns a question as the history would record it. It lasts until the sheet's next call.
func (s *Sheet) Pose(q data.Question) *features.Question {
	s.ask(q)
	return &s.question.Question
}

func (s *Sheet) ask(q data.Question) asked {
	a := asked{s.addSet(s.pipeline.SkillsOf(q)), s.addItem(q.Item), q.Time.UnixMilli()}
	s.pose(&s.question, a)
	return a
}

// Add is Pose that also writes the question's row, and returns that row's features.
func (s *Sheet) Add(history *features.History, a data.Answer) (*features.Question, []int16) {
	s.write(&s.Inputs, s.rows, s.ask(a.Question), history, &s.question)
	s.Inputs.Outcomes[s.rows] = a.Outcome()
	s.rows++
	return &s.question.Question, s.Inputs.Features[(s.rows-1)*s.Inputs.FeatureWidth:][:s.Inputs.FeatureWidth]
}

// Finish must follow the last Add, before a session reads the rows.
func (s *Sheet) Finish() { s.list(&s.Inputs) }
