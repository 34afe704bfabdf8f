package live

import (
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// reread serves a model that keeps no state. Each unanswered row ends a history of its own, made of the answers
// within the model's reach, and many of those are scored at once.
func (a asking) reread(m *model.Model, backend ops.Backend) error {
	answered, next := make([][]int32, len(a.log.Learners)), slices.Clone(a.log.Start)
	for {
		start, rows, histories := []int32{0}, []int32(nil), []int32(nil)
		for learner, before := range answered {
			for waiting := false; next[learner] < a.log.Start[learner+1] && len(rows) < encode.PartAnswers &&
				!waiting; next[learner]++ {
				row := next[learner]
				asked := a.log.Outcome[row] == data.Unanswered
				if asked {
					rows = append(append(rows, before[m.Reach(len(before)):]...), row)
					start = append(start, int32(len(rows)))
					histories = append(histories, int32(len(histories)))
					waiting = a.feedsBack
				}
				if !asked || a.feedsBack {
					before = append(before, row)
				}
			}
			answered[learner] = before
		}
		if rows == nil {
			return nil
		}
		probes := a.log.Excerpt(start, rows)
		for _, end := range start[1:] {
			probes.Outcome[end-1] = data.Wrong // no prediction sees its own outcome
		}
		scores, err := m.Score(backend, probes, histories)
		if err != nil {
			return err
		}
		for _, end := range start[1:] {
			a.give(int(rows[end-1]), scores[end-1])
		}
	}
}
