package live

import (
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Score returns the probability of a right answer for every row of a log, from the learner's
// answers before it. Unanswered rows do not affect each other.
func Score(trained *model.Model, backend ops.Backend, log *data.Log) ([]float32, error) {
	everyone := log.Everyone()
	if !slices.Contains(log.Outcome, data.Unanswered) {
		return trained.Score(backend, log, everyone)
	}
	scores := make([]float32, log.Len())
	if answered, rows := onlyAnswered(log); len(rows) > 0 {
		kept, err := trained.Score(backend, answered, everyone)
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			scores[row] = kept[i]
		}
	}
	return scores, Ask(trained, backend, log, scores, false)
}

// onlyAnswered returns the log without its unanswered rows, and the rows that it kept.
func onlyAnswered(log *data.Log) (*data.Log, []int32) {
	start, rows := []int32{0}, make([]int32, 0, log.Len())
	for learner := range log.Learners {
		for row := log.Start[learner]; row < log.Start[learner+1]; row++ {
			if log.Outcome[row] != data.Unanswered {
				rows = append(rows, row)
			}
		}
		start = append(start, int32(len(rows)))
	}
	return log.Excerpt(start, rows), rows
}

// asking is the scoring of a log's unanswered rows.
type asking struct {
	log       *data.Log
	scores    []float32 // by row
	feedsBack bool
}

// Ask fills in the scores of a log's unanswered rows alone. With feedsBack it writes each one's likelier outcome into
// the log, before the next is asked.
func Ask(trained *model.Model, backend ops.Backend, log *data.Log, scores []float32, feedsBack bool) error {
	a := asking{log, scores, feedsBack}
	if trained.Windowed() {
		return a.reread(trained, backend)
	}
	m, err := New(trained)
	if err == nil {
		err = m.Check(a.log)
	}
	if err == nil {
		parallel.Do(len(a.log.Learners), func(learner int) { a.trace(m, int32(learner)) })
	}
	return err
}

func (a asking) give(row int, p float32) {
	a.scores[row] = p
	if a.feedsBack {
		a.log.Outcome[row] = Answer{Correct: p >= 0.5}.Outcome()
	}
}

// trace follows a learner's state up to each run of unanswered rows.
func (a asking) trace(m *Model, learner int32) {
	observed, end := a.log.Rows(learner)
	l, outcomes := m.NewLearner(), a.log.Outcome[:end]
	for next := observed; slices.Contains(outcomes[next:], data.Unanswered); {
		first := next + slices.Index(outcomes[next:], data.Unanswered)
		l.ObserveRows(a.log, observed, first)
		var questions []Question
		for observed, next = first, first; next < end && outcomes[next] == data.Unanswered &&
			(next == first || !a.feedsBack); next++ {
			questions = append(questions, a.log.Answer(next).Question)
		}
		for i, p := range l.predict(questions) {
			a.give(first+i, p)
		}
	}
}
