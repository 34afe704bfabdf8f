// Package live traces learners one answer at a time with a trained model.
//
// It runs the graph that training ran, on the CPU and without cgo. The cost of an answer does not
// grow with the learner's history.
package live

import (
	"fmt"
	"sync"

	"cldkt-gpu/cpu"
	"cldkt-gpu/model"
	_ "cldkt-gpu/model/zoo" // the built-in models
	"cldkt-gpu/ops"
)

// Model is a trained model, ready for any number of learners and goroutines.
type Model struct {
	trained     *model.Model
	fingerprint func() ([]byte, error)
	tracers     *pool
	slotReaders func() (*pool, error)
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
	if trained.Windowed() {
		return nil, fmt.Errorf(
			"%s rereads a window of answers and keeps no state of a learner, so it gives predictions only; "+
				"train %s for mastery and live use", trained.Config.Model, model.Default)
	}
	tracers, err := newPool(trained, trained.Graph(), 0)
	if err != nil {
		return nil, err
	}
	slotReaders := func() (*pool, error) {
		graph, err := trained.SlotGraph()
		if err != nil {
			return nil, err
		}
		return newPool(trained, graph, trained.Config.Slots+1)
	}
	return &Model{trained, sync.OnceValues(trained.Fingerprint), tracers, sync.OnceValues(slotReaders)}, nil
}

// ForMastery is New for a model that gives the same mastery, and may give nothing else. Where mastery does
// not need the networks it leaves them out, as they are nearly all the cost of following a learner.
func ForMastery(trained *model.Model) (*Model, error) {
	lean := *trained
	if trained.Curve != nil {
		lean.Members = nil
	}
	return New(&lean)
}

// Trained is the model's configuration, vocabularies and weights. Do not change them.
func (m *Model) Trained() *model.Model { return m.trained }

// Timed reports whether the model reads times. If not, it counts gaps in answers, and mastery does
// not change while a learner is away.
func (m *Model) Timed() bool { return m.trained.Timed() }

// Skills lists the skills that the model was trained on. Do not change the list.
func (m *Model) Skills() []string { return m.trained.Skills.Names }

// pool lends each goroutine its own working memory.
type pool struct{ sync.Pool }

func newPool(m *model.Model, graph *ops.Graph, spareFeatures int) (*pool, error) {
	backend := cpu.New(1)
	first, err := newTracer(m, backend, graph, spareFeatures)
	p := &pool{}
	p.New = func() any {
		another, _ := newTracer(m, backend, graph, spareFeatures) // the same call has succeeded
		return another
	}
	p.Put(first)
	return p, err
}

func (p *pool) take() *tracer { return p.Get().(*tracer) }
