// Package live traces learners one answer at a time with a trained model.
//
// It runs the graph that training ran, on the CPU and without cgo. The cost of an answer does not
// grow with the learner's history.
package live

import (
	"sync"

	"cldkt-gpu/cpu"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Model is a trained model, ready for any number of learners and goroutines.
type Model struct {
	trained     *model.Model
	fingerprint func() ([]byte, error)
	tracers     *pool[*model.Tracer]
	slotReaders func() (*pool[*model.SlotReader], error)
}

// Load opens a run folder, or a model file.
func Load(path string) (*Model, error) {
	trained, err := model.Load(path)
	if err != nil {
		return nil, err
	}
	return New(trained)
}

// New refuses a model that keeps no state of a learner.
func New(trained *model.Model) (*Model, error) {
	tracers, err := newPool(trained.NewTracer)
	if err != nil {
		return nil, err
	}
	slotReaders := func() (*pool[*model.SlotReader], error) { return newPool(trained.NewSlotReader) }
	return &Model{trained, sync.OnceValues(trained.Fingerprint), tracers, sync.OnceValues(slotReaders)}, nil
}

// Trained is the model's configuration, vocabularies and weights. Do not change them.
func (m *Model) Trained() *model.Model { return m.trained }

// Timed reports whether the model reads times. If not, it counts gaps in answers, and mastery does
// not change while a learner is away.
func (m *Model) Timed() bool { return m.trained.Timed() }

// Skills lists the skills that the model was trained on. Do not change the list.
func (m *Model) Skills() []string { return m.trained.Skills.Names }

// pool lends each goroutine its own working memory.
type pool[T any] struct{ sync.Pool }

func newPool[T any](open func(ops.Backend) (T, error)) (*pool[T], error) {
	backend := cpu.New(1)
	first, err := open(backend)
	if err != nil {
		return nil, err
	}
	p := &pool[T]{}
	p.New = func() any {
		another, _ := open(backend) // the same call has succeeded
		return another
	}
	p.Put(first)
	return p, nil
}

func (p *pool[T]) take() T { return p.Get().(T) }
