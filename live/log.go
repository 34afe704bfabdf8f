package live

import (
	"time"

	"cldkt-gpu/data"
)

// AnswerAt returns one row of a log in the user's own ids.
func AnswerAt(log *data.Log, row int) Answer {
	answer := Answer{Correct: log.Outcome[row] == data.Right}
	for _, skill := range log.SkillsOf(row) {
		answer.Skills = append(answer.Skills, log.Skills[skill])
	}
	if log.Item != nil && log.Item[row] != data.None {
		answer.Item = log.Items[log.Item[row]]
	}
	if log.Time != nil {
		answer.Time = time.UnixMilli(log.Time[row]).UTC()
	}
	return answer
}

// Check refuses a log that the model cannot follow.
func (m *Model) Check(log *data.Log) error { return m.trained.Accepts(log) }

// Replay returns a learner of a log, by position in log.Learners, after all their answers. The log
// must pass Check.
func (m *Model) Replay(log *data.Log, learner int) *Learner {
	l := m.NewLearner()
	l.ObserveRows(log, int(log.Start[learner]), int(log.Start[learner+1]))
	return l
}

// ObserveRows takes in the answered rows of a log from one row up to another, in the log's order.
// The log must pass Check.
func (l *Learner) ObserveRows(log *data.Log, from, to int) {
	for from < to {
		end := from
		for end < to && log.Outcome[end] != data.Unanswered {
			end++
		}
		l.observe(end-from, func(i int) Answer { return AnswerAt(log, from+i) })
		from = end + 1
	}
}
