package assess

import (
	"errors"
	"math"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Support is the fitted answers on one item or skill, and what the model made of them.
type Support struct {
	Answers, Right, Learners int
	// Difficulty is the log-odds of a wrong answer that the model gives a learner of whom it knows nothing, as a
	// mean over those answers' questions. Unlike the share of wrong answers, it allows for who was asked.
	Difficulty float64
	// Row is one of the answers, and last the latest learner who was counted, plus one.
	Row  int
	last int32
}

func (s *Support) add(log *data.Log, learner int32, row int, difficulty float64) {
	if s.last != learner+1 {
		s.Learners++
		s.last = learner + 1
	}
	s.Answers++
	s.Right += int(log.Outcome[row])
	s.Row = row
	s.Difficulty += (difficulty - s.Difficulty) / float64(s.Answers)
}

// Content is what a model learned of a course, by a log's own numbers for items and skills.
type Content struct {
	// Fitted is the log, with only the answers that the model was fitted on.
	Fitted        *data.Log
	Items, Skills []Support
}

// ContentOf needs the log that the model was trained on, or one that has grown from it.
func ContentOf(m *model.Model, backend ops.Backend, log *data.Log) (*Content, error) {
	found, _ := m.FittedIn(log)
	log = log.Until(func(learner int32) int { return found.Fitted[learner] })
	if log.Len() == 0 {
		return nil, errors.New("the log holds none of the answers that the model was fitted on: name its training log")
	}
	// Each distinct question is asked once, as the first of a history.
	type question struct{ skills, item int32 }
	numbers, start := map[question]int32{}, []int32{0}
	var rows, histories []int32
	for row, skills := range log.SkillSet {
		if q := (question{skills, log.ItemOf(row)}); numbers[q] == 0 {
			rows, histories = append(rows, int32(row)), append(histories, int32(len(rows)))
			numbers[q] = int32(len(rows))
			start = append(start, int32(len(rows)))
		}
	}
	chances, err := m.Score(backend, log.Excerpt(start, rows), histories)
	if err != nil {
		return nil, err
	}
	c := &Content{log, make([]Support, len(log.Items)), make([]Support, len(log.Skills))}
	for learner, row := range log.RowsOf(log.Everyone()) {
		const surest = 1 - 1e-7 // that a float32 tells from 1
		item := log.ItemOf(row)
		chance := min(float64(chances[numbers[question{log.SkillSet[row], item}]-1]), surest)
		difficulty := math.Log((1 - chance) / chance)
		if item != data.None {
			c.Items[item].add(log, learner, row, difficulty)
		}
		for _, skill := range log.SkillsOf(row) {
			c.Skills[skill].add(log, learner, row, difficulty)
		}
	}
	return c, nil
}
