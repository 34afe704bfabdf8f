package model

import (
	"cmp"
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/internal/bulk"
	"cldkt-gpu/ops"
)

// scoringLanes is how many learners are scored side by side.
const scoringLanes = 256

// Score returns the probability of a right answer for each answer of these learners in turn.
func (m *Model) Score(backend ops.Backend, log *data.Log, learners []int32) ([]float32, error) {
	return m.score(backend, encode.Source{Log: log}, learners)
}

func (m *Model) score(backend ops.Backend, source encode.Source, learners []int32) ([]float32, error) {
	e, err := m.Encoder(source)
	if err != nil {
		return nil, err
	}
	scorer := m.NewScorer(e, backend, learners)
	defer scorer.Close()
	return scorer.Score(m.Members...)
}

// ScoringWork is about how many multiply-adds it takes to score a log.
func (m *Model) ScoringWork(log *data.Log) float64 {
	overlap := float64(m.Config.Window) / float64(m.stride)
	return m.graph.Work() * float64(len(m.Members)) * float64(log.Len()) * overlap
}

// Scorer predicts every answer of some learners from the answers before it. Validation, test figures
// and the commands all score through it.
type Scorer struct {
	model   *Model
	backend ops.Backend
	parts   []*encode.Part
	answers int

	// The part that is on the device. If there is only one, it stays from call to call.
	session ops.Session
	batches []ops.Batch
	logits  []float32
}

// NewScorer prepares to score these learners. Close it afterwards.
func (m *Model) NewScorer(e *encode.Encoder, backend ops.Backend, learners []int32) *Scorer {
	return &Scorer{model: m, backend: backend, parts: e.Parts(learners), answers: e.Log().Count(learners)}
}

// Score returns the probability of a right answer for each of the learners' answers in turn, by the
// networks with these weights.
func (s *Scorer) Score(members ...[]float32) ([]float32, error) {
	scores := bulk.Make[float32](s.answers)
	left := scores
	for _, part := range s.parts {
		if s.session == nil || len(s.parts) > 1 {
			if err := s.open(part.Rows()); err != nil {
				return nil, err
			}
		}
		for _, weights := range members {
			if err := s.session.Write(ops.Weights, weights); err != nil {
				return nil, err
			}
			if err := s.session.Predict(s.batches, s.logits); err != nil {
				return nil, err
			}
			for row, logit := range s.logits {
				left[row] += logit
			}
		}
		left = left[len(s.logits):]
	}
	for i, sum := range scores {
		scores[i] = Probability(sum, len(members))
	}
	return scores, nil
}

func (s *Scorer) open(part *encode.Rows) error {
	s.Close()
	m, capacity := s.model, s.model.ScoringCapacity(len(part.Start)-1)
	session, err := s.backend.Open(m.graph, &part.Inputs, capacity)
	if err == nil {
		s.session = session
		s.batches = m.scoringBatches(part, capacity.Windows)
		s.logits = make([]float32, len(part.Outcomes))
	}
	return err
}

// ScoringCapacity is that of a session that scores so many learners.
func (m *Model) ScoringCapacity(learners int) ops.Capacity {
	lanes := min(scoringLanes, learners)
	return ops.Capacity{Windows: lanes, WindowLen: m.Config.Window, Slots: lanes}
}

// Close frees the device's memory.
func (s *Scorer) Close() {
	if s.session != nil {
		s.session.Close()
		s.session = nil
	}
}

// Windows cuts the history of a part's learner into windows, which carry its state in a slot.
func (m *Model) Windows(part *encode.Rows, learner int, slot int32) (windows []ops.Window) {
	first, end, size := part.Start[learner], part.Start[learner+1], int32(m.Config.Window)
	for at := first; at < end; at += size {
		windows = append(windows, ops.Window{Start: at, Len: min(size, end-at), Slot: slot,
			Load: m.Carries() && at > first, Save: m.Carries() && at+size < end})
	}
	return windows
}

// scoringWindows lists overlapping windows last first, so that each row ends with the logit of the one that
// gives it the longest history.
func (m *Model) scoringWindows(part *encode.Rows, learner int, slot int32) []ops.Window {
	first, end, size, stride := part.Start[learner], part.Start[learner+1], int32(m.Config.Window), int32(m.stride)
	if stride == size || end-first <= size {
		return m.Windows(part, learner, slot)
	}
	var windows []ops.Window
	for at := first; at-stride+size < end; at += stride {
		windows = append(windows, ops.Window{Start: at, Len: min(size, end-at)})
	}
	slices.Reverse(windows)
	return windows
}

// scoringBatches walks each lane through one learner after another, the longest histories first.
func (m *Model) scoringBatches(part *encode.Rows, lanes int) (batches []ops.Batch) {
	waiting := make([]int, len(part.Start)-1)
	for learner := range waiting {
		waiting[learner] = learner
	}
	slices.SortStableFunc(waiting, func(a, b int) int {
		return cmp.Compare(part.Start[b+1]-part.Start[b], part.Start[a+1]-part.Start[a])
	})
	walks := make([][]ops.Window, lanes)
	for {
		var batch ops.Batch
		for lane := range walks {
			for ; len(walks[lane]) == 0 && len(waiting) > 0; waiting = waiting[1:] {
				walks[lane] = m.scoringWindows(part, waiting[0], int32(lane))
			}
			if len(walks[lane]) > 0 {
				batch = append(batch, walks[lane][0])
				walks[lane] = walks[lane][1:]
			}
		}
		if batch == nil {
			return batches
		}
		batches = append(batches, batch)
	}
}

// Probability turns the sum of so many members' logits into the model's probability.
func Probability(logitSum float32, members int) float32 {
	return float32(1 / (1 + math.Exp(-float64(logitSum)/float64(members))))
}
