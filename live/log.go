package live

import (
	"errors"
	"sort"
	"strings"
	"time"

	"cldkt-gpu/data"
)

// Check refuses a log that the model cannot follow.
func (m *Model) Check(log *data.Log) error { return m.trained.Accepts(log) }

// Replay returns a learner of a log, by position in log.Learners, after all their answers. The log
// must pass Check.
func (m *Model) Replay(log *data.Log, learner int) *Learner {
	l := m.NewLearner()
	l.ObserveRows(log, int(log.Start[learner]), int(log.Start[learner+1]))
	return l
}

// ReplayUntil is Replay of the answers up to a time, so that nothing later bears on the learner. The log
// must have times.
func (m *Model) ReplayUntil(log *data.Log, learner int, at time.Time) *Learner {
	l := m.NewLearner()
	from, to := log.Rows(int32(learner))
	l.ObserveRows(log, from, from+sort.Search(to-from, func(i int) bool { return log.Time[from+i] > at.UnixMilli() }))
	return l
}

// ObserveRows takes in the answered rows of a log from one row up to another, in the log's order.
// The log must pass Check.
func (l *Learner) ObserveRows(log *data.Log, from, to int) {
	tracer := l.model.tracers.take()
	defer l.model.tracers.Put(tracer)
	l.progress.Tail = data.Tail{} // a log's answers are whole
	answers := make([]Answer, 0, min(to-from, tracerRows))
	for row := from; row < to; row++ {
		if log.Outcome[row] != data.Unanswered {
			answers = append(answers, log.Answer(row))
		}
		if len(answers) == cap(answers) || row == to-1 {
			tracer.observe(l.progress, answers, nil)
			answers = answers[:0]
		}
	}
}

// ObserveUndated takes in the start of a history that has no times, as if it were all given at one time. The answers
// are whole, and so are not merged.
func (l *Learner) ObserveUndated(at time.Time, answers ...Answer) {
	tracer := l.model.tracers.take()
	defer l.model.tracers.Put(tracer)
	rows := l.spell(answers)
	for i := range rows {
		rows[i].Time = at
	}
	tracer.observe(l.progress, rows, nil)
}

// ErrUntimed refuses to say how a learner stands at some time.
var ErrUntimed = errors.New("the model reads no times, so its mastery does not change with time")

// ParseTime reads a time as the log writes one, or "now", for a model whose mastery changes with time.
func (m *Model) ParseTime(log *data.Log, text string) (time.Time, error) {
	switch now := strings.EqualFold(text, "now"); {
	case !m.Timed():
		return time.Time{}, ErrUntimed
	case now && log.Summary.RelativeTimes:
		return time.Time{}, errors.New("the log's times are not dates; give a number like theirs")
	case now:
		return time.Now(), nil
	}
	milliseconds, err := log.Summary.ParseTime(text)
	return time.UnixMilli(milliseconds), err
}
