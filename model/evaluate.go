package model

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/metrics"
	"cldkt-gpu/ops"
)

// Selection is the answers of a log that a figure counts: of each learner, all but the first few.
type Selection struct {
	Log      *data.Log
	Learners []int32
	// Skipped is, beside each learner, how many of their first answers are left out. Nil leaves out none.
	Skipped []int
	// Fitted counts the answers that the model was fitted on, whether or not they are left out.
	Fitted int
	// Exact is false if that also counts answers that only may have been.
	Exact bool
	// Unsure says that the model cannot tell which those are, and Caveat why the count could be wrong.
	Unsure bool
	Caveat string
	// Counts, if set, is shared with the runs on the log.
	Counts *encode.SharedCounts
}

// FittedIn finds the answers of a log that the model was fitted on. It finds none if it cannot tell.
func (m *Model) FittedIn(log *data.Log) (_ data.Recognition, sure bool) {
	fitted := m.Fitted
	if fitted.IsEmpty() && log.Summary.Checksum == m.Data.Checksum {
		if split, err := m.Split.Split(log); err == nil {
			fitted = log.See(slices.Concat(split.Train, split.Valid))
		}
	}
	return fitted.In(log, &m.Data), !fitted.IsEmpty()
}

// Select returns these learners' answers, less those that the model was fitted on unless includeFitted.
func (m *Model) Select(log *data.Log, learners []int32, includeFitted bool) Selection {
	found, sure := m.FittedIn(log)
	s := Selection{Log: log, Unsure: !sure, Exact: !found.Doubtful}
	switch {
	case !sure:
		s.Caveat = "the model's file does not record which answers it was fitted on, so these figures may include " +
			"them; a model trained anew does"
	case m.Fitted.NeedsWholeHistories() && log.Summary.Checksum != m.Data.Checksum:
		s.Caveat = "the model's file is of an earlier release, which does not know its fitted answers in a log that " +
			"is thinned or filtered; a model trained anew does"
	case found.Namesakes > 0:
		s.Caveat = fmt.Sprintf("%d learners have the ids of fitted ones but other answers, "+
			"and are taken for other people", found.Namesakes)
	}
	for _, learner := range learners {
		skipped := found.Fitted[learner]
		s.Fitted += skipped
		if includeFitted {
			skipped = 0
		}
		if skipped < log.Length(learner) {
			s.Learners = append(s.Learners, learner)
			s.Skipped = append(s.Skipped, skipped)
		}
	}
	return s
}

// TestLearners are those of a fold, under the rule that split the model's own log.
func (m *Model) TestLearners(log *data.Log, fold int) ([]int32, error) {
	by := m.Split
	if by.Fold == 0 { // its split had no folds
		by = data.Splitter{Kind: data.ByFolds, Seed: uint64(m.Config.Seed)}
	}
	by.Fold = fold
	split, err := by.Split(log)
	return split.Test, err
}

// Tested returns the test answers of a split.
func Tested(log *data.Log, split data.Split) Selection {
	s := Selection{Log: log, Learners: split.Test}
	for i := 0; split.Past != nil && i < len(split.Test); i++ {
		s.Skipped = append(s.Skipped, split.Past.Length(split.Test[i]))
	}
	return s
}

// Skipping returns the selection without as many of each history's first answers as skip gives, from the
// number that are skipped now and the number that count. Scores for either selection suit both.
func (s Selection) Skipping(skip func(skipped, counted int) int) Selection {
	skipped := make([]int, len(s.Learners))
	for i, learner := range s.Learners {
		start, end := s.Log.Rows(learner)
		skipped[i] = skip(s.From(i)-start, end-s.From(i))
	}
	s.Skipped = skipped
	return s
}

// From is the first row that counts of the i-th learner.
func (s Selection) From(i int) int {
	from := int(s.Log.Start[s.Learners[i]])
	if s.Skipped != nil {
		from += s.Skipped[i]
	}
	return from
}

// Prediction is the probability that one row of a log was given.
type Prediction struct {
	Learner, Row int32
	P            float32
}

// Among yields the selected answers, from scores that run through all its learners' answers in turn.
func (s Selection) Among(scores []float32) iter.Seq[Prediction] {
	return func(yield func(Prediction) bool) {
		left := scores
		for i, learner := range s.Learners {
			start, end := s.Log.Rows(learner)
			for row := s.From(i); row < end; row++ {
				if !yield(Prediction{learner, int32(row), left[row-start]}) {
					return
				}
			}
			left = left[end-start:]
		}
	}
}

// SkillMetrics is the metrics of the answers that involve one skill.
type SkillMetrics struct {
	Skill string `json:"skill_id"`
	metrics.Metrics
}

// Assessment is how well a model predicts some answers.
type Assessment struct {
	metrics.Evaluation
	Skills []SkillMetrics `json:"skills"`
	// Scores has a probability for each answer of the selected learners in turn, the skipped ones too.
	Scores []float32 `json:"-"`
}

// ErrAllFitted refuses a selection that is empty because the model was fitted on all of it.
var ErrAllFitted = errors.New("nothing is left to score")

// Evaluate measures the model on all of a log's answers that it was not fitted on.
func (m *Model) Evaluate(backend ops.Backend, log *data.Log) (Assessment, error) {
	return m.Assess(backend, m.Select(log, log.Everyone(), false))
}

// Assess measures the model on a selection. Skipped answers still count as a learner's history.
func (m *Model) Assess(backend ops.Backend, s Selection) (a Assessment, err error) {
	if len(s.Learners) == 0 {
		return a, fmt.Errorf("%w: the model was fitted on all %d answers", ErrAllFitted, s.Fitted)
	}
	scores, err := m.score(backend, encode.Source{Log: s.Log, Counts: s.Counts}, s.Learners)
	if err != nil {
		return a, err
	}
	return s.Measure(scores, knownOf(m.Items, s.Log.Items)), nil
}

// Measure judges scores, whoever gave them. Training saw those of the log's items that are known.
func (s Selection) Measure(scores []float32, knownItems []bool) Assessment {
	a := Assessment{Scores: scores}
	var bySkill []metrics.Metrics
	a.Evaluation, bySkill = metrics.Evaluate(func(yield func(metrics.Scored) bool) {
		for p := range s.Among(a.Scores) {
			item := s.Log.ItemOf(int(p.Row))
			if !yield(metrics.Scored{P: p.P, Outcome: s.Log.Outcome[p.Row], Step: int(p.Row - s.Log.Start[p.Learner]),
				Skills: s.Log.SkillsOf(int(p.Row)), Unseen: item != data.None && !knownItems[item]}) {
				return
			}
		}
	}, len(s.Log.Skills))
	for skill, measured := range bySkill {
		if measured.Answers > 0 {
			a.Skills = append(a.Skills, SkillMetrics{s.Log.Skills[skill], measured})
		}
	}
	return a
}
