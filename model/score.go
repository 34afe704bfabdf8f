package model

import (
	"cmp"
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/ops"
)

// scoringLanes is how many learners are scored side by side.
const scoringLanes = 256

// Scorer predicts every answer of some learners from the answers before it. Validation, test figures
// and the commands all score through it.
type Scorer struct {
	log      *data.Log
	learners []int32
	session  ops.Session
	batches  []ops.Batch
	logits   []float32
}

// NewScorer prepares to score these learners of a log, which inputs encodes. Close it afterwards.
func (m *Model) NewScorer(backend ops.Backend, log *data.Log, inputs *ops.Inputs, learners []int32) (*Scorer, error) {
	lanes := max(1, min(scoringLanes, len(learners)))
	session, err := backend.Open(m.graph, inputs, ops.Capacity{Windows: lanes, WindowLen: m.Config.Window, Slots: lanes})
	return &Scorer{log, learners, session, m.scoringBatches(log, learners, lanes), make([]float32, log.Len())}, err
}

// WindowAt is the window that starts at one of a learner's answers.
func (m *Model) WindowAt(log *data.Log, learner, answer, slot int32) ops.Window {
	left := log.Start[learner+1] - answer
	length := min(left, int32(m.Config.Window))
	return ops.Window{Start: answer, Len: length, Slot: slot,
		Load: m.Carries() && answer > log.Start[learner], Save: m.Carries() && length < left}
}

// scoringBatches walks each lane through one learner after another, the longest histories first.
func (m *Model) scoringBatches(log *data.Log, learners []int32, lanes int) (batches []ops.Batch) {
	length := func(learner int32) int32 { return log.Start[learner+1] - log.Start[learner] }
	waiting := slices.Clone(learners)
	slices.SortStableFunc(waiting, func(a, b int32) int { return cmp.Compare(length(b), length(a)) })
	walks := make([]struct{ learner, at, end int32 }, lanes)
	for {
		var batch ops.Batch
		for lane := range walks {
			walk := &walks[lane]
			for ; walk.at == walk.end && len(waiting) > 0; waiting = waiting[1:] {
				walk.learner, walk.at, walk.end = waiting[0], log.Start[waiting[0]], log.Start[waiting[0]+1]
			}
			if walk.at < walk.end {
				window := m.WindowAt(log, walk.learner, walk.at, int32(lane))
				batch, walk.at = append(batch, window), walk.at+window.Len
			}
		}
		if batch == nil {
			return batches
		}
		batches = append(batches, batch)
	}
}

// Score returns the probability of a right answer for each of the learners' answers in turn, by the
// networks with these weights.
func (s *Scorer) Score(members ...[]float32) ([]float32, error) {
	count := 0
	for _, batch := range s.batches {
		count += batch.Rows()
	}
	scores := make([]float32, count)
	for _, weights := range members {
		if err := s.session.Write(ops.Weights, weights); err != nil {
			return nil, err
		}
		if err := s.session.Predict(s.batches, s.logits); err != nil {
			return nil, err
		}
		i := 0
		for answer := range answersOf(s.log, s.learners) {
			scores[i] += s.logits[answer]
			i++
		}
	}
	for i, sum := range scores {
		scores[i] = probability(sum, len(members))
	}
	return scores, nil
}

// Close frees the device's memory.
func (s *Scorer) Close() error { return s.session.Close() }

func probability(logitSum float32, members int) float32 {
	return float32(1 / (1 + math.Exp(-float64(logitSum)/float64(members))))
}

// Score returns the probability of a right answer for each answer of these learners in turn.
func (m *Model) Score(backend ops.Backend, log *data.Log, learners []int32) ([]float32, error) {
	inputs, err := m.Encode(log)
	if err != nil {
		return nil, err
	}
	scorer, err := m.NewScorer(backend, log, inputs, learners)
	if err != nil {
		return nil, err
	}
	defer scorer.Close()
	return scorer.Score(m.Members...)
}
