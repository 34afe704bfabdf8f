package live

import (
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Score returns the probability of a right answer for every row of a log, from the learner's
// answers before it. Answered rows are scored in batches on the back end, by any model. Unanswered
// rows need a model that New takes, and do not affect each other.
func Score(trained *model.Model, backend ops.Backend, log *data.Log) ([]float32, error) {
	everyone := log.Everyone()
	if !slices.Contains(log.Outcome, data.Unanswered) {
		return trained.Score(backend, log, everyone)
	}
	m, err := New(trained)
	if err != nil {
		return nil, err
	}
	if err := m.Check(log); err != nil {
		return nil, err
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
	parallel.Do(len(log.Learners), func(learner int) { m.scoreUnanswered(log, learner, scores) })
	return scores, nil
}

// onlyAnswered returns the log without its unanswered rows, and the rows that it kept.
func onlyAnswered(log *data.Log) (*data.Log, []int32) {
	kept, rows := *log, make([]int32, 0, log.Len())
	kept.Start = []int32{0}
	for learner := range log.Learners {
		for row := log.Start[learner]; row < log.Start[learner+1]; row++ {
			if log.Outcome[row] != data.Unanswered {
				rows = append(rows, row)
			}
		}
		kept.Start = append(kept.Start, int32(len(rows)))
	}
	kept.SkillSet, kept.Item, kept.Time = pick(log.SkillSet, rows), pick(log.Item, rows), pick(log.Time, rows)
	kept.Outcome, kept.Order = pick(log.Outcome, rows), nil
	return &kept, rows
}

func pick[T any](column []T, rows []int32) []T {
	if column == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}

func (m *Model) scoreUnanswered(log *data.Log, learner int, scores []float32) {
	l, observed, end := m.NewLearner(), int(log.Start[learner]), int(log.Start[learner+1])
	for {
		ahead := slices.Index(log.Outcome[observed:end], data.Unanswered)
		if ahead < 0 {
			return
		}
		first := observed + ahead
		l.ObserveRows(log, observed, first)
		var questions []Question
		for observed = first; observed < end && log.Outcome[observed] == data.Unanswered; observed++ {
			questions = append(questions, log.Answer(observed).Question)
		}
		copy(scores[first:], l.predict(questions))
	}
}
