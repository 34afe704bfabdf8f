//go:build gpu

package main

import (
	"cldkt-gpu/gpu"
	"cldkt-gpu/ops"
	"cldkt-gpu/train/study"
)

// scripted is a card whose validation scores improve until a real run's best epoch, and so stop where that run did.
type scripted struct {
	*gpu.Backend
	// bestEpochs knows a fold by the outcomes of its validation learners.
	bestEpochs map[string]int
}

func newScripted(card *gpu.Backend, d *study.Data, real study.Summary) *scripted {
	s := &scripted{Backend: card, bestEpochs: map[string]int{}}
	for i, split := range d.Splits {
		s.bestEpochs[string(d.Log.Outcomes(split.Valid))] = real.Folds[i].BestEpoch
	}
	return s
}

func (s *scripted) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (ops.Session, error) {
	session, err := s.Backend.Open(graph, inputs, capacity)
	if err != nil || capacity.Training {
		return session, err
	}
	return &scorer{Session: session, outcomes: inputs.Outcomes, bestEpoch: s.bestEpochs[string(inputs.Outcomes)]}, nil
}

type scorer struct {
	ops.Session
	outcomes         []uint8
	epoch, bestEpoch int
}

// Predict gives noise, with a hint of the outcome that grows from one epoch to the next.
func (s *scorer) Predict(batches []ops.Batch, logits []float32) error {
	err := s.Session.Predict(batches, logits)
	s.epoch = min(s.epoch+1, s.bestEpoch)
	hint := 0.5 * float32(s.epoch) / float32(max(s.bestEpoch, 1))
	for row, outcome := range s.outcomes {
		noise := float32(uint32(row)*2654435761) / (1 << 32)
		logits[row] = noise + hint*float32(outcome)
	}
	return err
}
