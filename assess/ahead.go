// Package assess judges a trained model offline: its mastery as a forecast, its predictions several steps ahead, what
// it learned of a course, and its place among other models.
package assess

import (
	"fmt"
	"math"
	"strconv"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/live"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Horizon is how much of the end of each history is predicted with its outcomes hidden: so many Steps or, if
// that is zero, a Share of the answers that are scored.
type Horizon struct {
	Steps int     `json:"steps,omitzero"`
	Share float64 `json:"share,omitzero"`
}

// ParseHorizon reads a number of answers such as 10, or a share such as 50%.
func ParseHorizon(text string) (Horizon, error) {
	if share, is := data.ParseShare(text); is && share > 0 && share <= 1 {
		return Horizon{Share: share}, nil
	}
	if steps, err := strconv.Atoi(text); err == nil && steps > 0 {
		return Horizon{Steps: steps}, nil
	}
	return Horizon{}, option.Errorf("{Ahead} must be a number of answers such as 10, or a share such as 50%%, not %q",
		text)
}

func (h Horizon) String() string {
	if h.Steps > 0 {
		return fmt.Sprintf("the last %d of each learner's scored answers", h.Steps)
	}
	return fmt.Sprintf("the last %.4g%% of each learner's scored answers", 100*h.Share)
}

// Hidden returns the answers of a selection whose outcomes are hidden.
func (h Horizon) Hidden(s model.Selection) model.Selection {
	return s.Skipping(func(skipped, counted int) int {
		if h.Steps > 0 {
			return skipped + max(counted-h.Steps, 0)
		}
		const slack = 1e-9 // or 1 - 0.9 of ten answers would be none
		return skipped + int(math.Floor((1-h.Share)*float64(counted)+slack))
	})
}

// Ahead is how well a model predicts the hidden answers, in pyKT's two forms. It is told which questions come, and
// when.
type Ahead struct {
	Horizon
	// OneStep is the usual prediction of the same answers, with nothing hidden.
	OneStep metrics.Metrics `json:"one_step"`
	// NonAccumulative predicts each from the answers before the hidden ones.
	NonAccumulative metrics.Metrics `json:"non_accumulative"`
	// Accumulative takes each prediction, rounded, as that answer's outcome, and goes on.
	Accumulative metrics.Metrics `json:"accumulative"`
}

// MeasureAhead takes the usual scores of a selection, as Model.Assess gives them.
func MeasureAhead(trained *model.Model, backend ops.Backend, s model.Selection, scores []float32,
	h Horizon) (*Ahead, error) {
	hidden := h.Hidden(s)
	var usual []float32
	var outcomes []data.Outcome
	for p := range hidden.Among(scores) {
		usual = append(usual, p.P)
		outcomes = append(outcomes, s.Log.Outcome[p.Row])
	}
	ahead := &Ahead{Horizon: h, OneStep: metrics.Measure(usual, outcomes)}
	for accumulative, figures := range map[bool]*metrics.Metrics{false: &ahead.NonAccumulative,
		true: &ahead.Accumulative} {
		p, err := ScoreAhead(trained, backend, hidden, accumulative)
		if err != nil {
			return nil, err
		}
		*figures = metrics.Measure(p, outcomes)
	}
	return ahead, nil
}

// ScoreAhead returns a probability for each selected answer in turn. The model gets a copy of the log that has
// none of their outcomes.
func ScoreAhead(trained *model.Model, backend ops.Backend, hidden model.Selection,
	accumulative bool) ([]float32, error) {
	lengths := make([]int, len(hidden.Log.Learners))
	for _, learner := range hidden.Learners {
		lengths[learner] = hidden.Log.Length(learner)
	}
	blind := hidden.Log.Until(func(learner int32) int { return lengths[learner] })
	var rows []int
	for i, learner := range hidden.Learners {
		start, end := blind.Rows(learner)
		for row := start + hidden.From(i) - int(hidden.Log.Start[learner]); row < end; row++ {
			blind.Outcome[row] = data.Unanswered
			rows = append(rows, row)
		}
	}
	byRow := make([]float32, blind.Len())
	err := live.Ask(trained, backend, blind, byRow, accumulative)
	scores := make([]float32, len(rows))
	for i, row := range rows {
		scores[i] = byRow[row]
	}
	return scores, err
}
