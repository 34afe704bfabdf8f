//go:build gpu

package main

import (
	"bytes"
	"slices"
	"sync"

	"cldkt-gpu/gpu"
	"cldkt-gpu/ops"
	"cldkt-gpu/train/study"
)

// scripted is a card whose validation scores improve until a real run's best epoch, and so stop where that run did.
type scripted struct {
	*gpu.Backend
	real study.Summary
	// validation has the outcomes of each fold's validation learners, by which it knows their rows.
	validation [][]uint8

	mu      sync.Mutex
	scripts map[scored]*script
}

// scored is a network and a part of a log, by its first outcomes. A large log's parts are opened again each epoch.
type scored struct {
	graph    *ops.Graph
	outcomes string
}

type script struct{ epoch, bestEpoch int }

func newScripted(card *gpu.Backend, d *study.Data, real study.Summary) *scripted {
	s := &scripted{Backend: card, real: real, scripts: map[scored]*script{}}
	for _, split := range d.Splits {
		s.validation = append(s.validation, d.Log.Outcomes(split.Valid))
	}
	return s
}

func (s *scripted) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (ops.Session, error) {
	session, err := s.Backend.Open(graph, inputs, capacity)
	if err != nil || capacity.Training {
		return session, err
	}
	return scorer{session, inputs.Outcomes, s.scriptOf(graph, inputs.Outcomes)}, nil
}

func (s *scripted) scriptOf(graph *ops.Graph, outcomes []uint8) *script {
	const telling = 4096
	s.mu.Lock()
	defer s.mu.Unlock()
	first := outcomes[:min(len(outcomes), telling)]
	key := scored{graph, string(first)}
	if s.scripts[key] == nil {
		fold := slices.IndexFunc(s.validation, func(all []uint8) bool { return bytes.Contains(all, first) })
		s.scripts[key] = &script{bestEpoch: s.real.Folds[max(fold, 0)].BestEpoch} // any will do for test learners
	}
	return s.scripts[key]
}

type scorer struct {
	ops.Session
	outcomes []uint8
	*script
}

// Predict gives noise, with a hint of the outcome that grows from one epoch to the next.
func (s scorer) Predict(batches []ops.Batch, logits []float32) error {
	err := s.Session.Predict(batches, logits)
	s.epoch = min(s.epoch+1, s.bestEpoch)
	hint := 0.5 * float32(s.epoch) / float32(s.bestEpoch)
	for row, outcome := range s.outcomes {
		noise := float32(uint32(row)*2654435761) / (1 << 32)
		logits[row] = noise + hint*float32(outcome)
	}
	return err
}
