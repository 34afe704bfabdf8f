package conformance_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
)

// altered is the reference with a change planted in its sessions.
type altered struct {
	ops.Backend
	ops.Session
	graph *ops.Graph

	onRead   func(graph *ops.Graph, buffer ops.Buffer, values []float32)
	onWrite  func(buffer ops.Buffer, values []float32)
	onStep   func(update *ops.Update)
	onWindow func(window *ops.Window)
	onLogits func(logits []float32)
}

func (a altered) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (_ ops.Session, err error) {
	a.graph = graph
	a.Session, err = a.Backend.Open(graph, inputs, capacity)
	return a, err
}

func (a altered) Read(buffer ops.Buffer, dst []float32) error {
	if a.onRead != nil {
		defer a.onRead(a.graph, buffer, dst)
	}
	return a.Session.Read(buffer, dst)
}

func (a altered) Write(buffer ops.Buffer, src []float32) error {
	if a.onWrite != nil {
		src = slices.Clone(src)
		a.onWrite(buffer, src)
	}
	return a.Session.Write(buffer, src)
}

func (a altered) Step(batch ops.Batch, update ops.Update) error {
	if a.onStep != nil {
		a.onStep(&update)
	}
	if a.onWindow != nil {
		for i := range batch {
			a.onWindow(&batch[i])
		}
	}
	return a.Session.Step(batch, update)
}

func (a altered) Predict(batches []ops.Batch, logits []float32) error {
	if a.onLogits != nil {
		defer a.onLogits(logits)
	}
	return a.Session.Predict(batches, logits)
}

// scaled multiplies one parameter's part of a buffer as it is read.
func scaled(target ops.Buffer, name string, factor float32) altered {
	return altered{onRead: func(graph *ops.Graph, buffer ops.Buffer, values []float32) {
		if buffer == target {
			p := graph.Params[slices.IndexFunc(graph.Params, func(p *ops.Param) bool { return p.Name == name })]
			for i := range p.Of(values) {
				p.Of(values)[i] *= factor
			}
		}
	}}
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	var calls float32
	for name, fault := range map[string]struct {
		backend altered
		message string
	}{
		"gradient slightly off": {scaled(ops.Gradients, "memory.recurrent", 1.0003),
			"gradient of the first batch, memory.recurrent"},
		"NaN gradient":     {scaled(ops.Gradients, "stem.bias", float32(math.NaN())), "stem.bias"},
		"NaN weight":       {scaled(ops.Weights, "add.bias", float32(math.NaN())), "add.bias"},
		"second moment":    {scaled(ops.SecondMoments, "keys", 1.001), "second moments after a first step, keys"},
		"unread row moved": {scaled(ops.FirstMoments, "keys", 1.000001), "must stay"},
		"rate":             {altered{onStep: func(u *ops.Update) { u.Rate *= 1.001 }}, "weights after"},
		"decay":            {altered{onStep: func(u *ops.Update) { u.Decay *= 1.02 }}, "weights after"},
		"step number":      {altered{onStep: func(u *ops.Update) { u.Number = 1 }}, "after three steps"},
		"dropout mask":     {altered{onStep: func(u *ops.Update) { u.Seed++ }}, "after a first step"},
		"state not loaded": {altered{onWindow: func(w *ops.Window) { w.Load = false }}, "after a first step"},
		"state not saved":  {altered{onWindow: func(w *ops.Window) { w.Save = false }}, "after three steps"},
		"stray logit":      {altered{onLogits: func(l []float32) { l[0] *= 1.001 }}, "must stay"},
		"unrepeatable":     {altered{onLogits: func(l []float32) { calls++; l[1] += calls * 1e-6 }}, "other bits"},
	} {
		t.Run(name, func(t *testing.T) {
			fault.backend.Backend = reference.New()
			_, err := conformance.Check(conformance.Quick(), fault.backend, reference.New())
			if err == nil || !strings.Contains(err.Error(), fault.message) {
				t.Errorf("got %v, want a message with %q", err, fault.message)
			}
		})
	}
}

// jittered computes with weights that are off by a unit in the last place, and hides the fact.
func jittered() altered {
	var offsets []float32
	return altered{
		Backend: reference.New(),
		onWrite: func(buffer ops.Buffer, values []float32) {
			if buffer == ops.Weights {
				rng := rand.New(rand.NewPCG(4, 5))
				offsets = slices.Clone(values)
				for i := range values {
					values[i] *= 1 + float32(2*rng.IntN(2)-1)*0x1p-23
					offsets[i] -= values[i]
				}
			}
		},
		onRead: func(_ *ops.Graph, buffer ops.Buffer, values []float32) {
			if buffer == ops.Weights {
				for i := range values {
					values[i] += offsets[i]
				}
			}
		},
	}
}

// A case that sat on a ReLU's kink, or amplified noise, would fail a sound device for its rounding.
func TestCasesTolerateRounding(t *testing.T) {
	for _, c := range conformance.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			result, err := conformance.Check(c, jittered(), reference.New())
			if err != nil || max(result.Logits, result.Loss, result.Gradients, result.State, result.Steps) == 0 {
				t.Errorf("got %+v, %v; want small errors", result, err)
			}
			t.Logf("%.1e", result)
		})
	}
}

func TestCheckGradientPassesOnlyASoundBackEndOnWeightsThatShowIt(t *testing.T) {
	f := conformance.Quick().Fixture()
	if worst, err := conformance.CheckGradient(f, jittered(), reference.New()); err != nil || worst == 0 {
		t.Errorf("a sound back end gave %g, %v", worst, err)
	}
	faulty := scaled(ops.Gradients, "stem.bias", 1.0003)
	faulty.Backend = reference.New()
	if _, err := conformance.CheckGradient(f, faulty, reference.New()); err == nil ||
		!strings.Contains(err.Error(), "stem.bias") {
		t.Errorf("a faulty back end gave %v", err)
	}
	// A race goes wrong only now and then: here in the first run alone, and then grossly in the first two.
	for faults, factor := range map[int]float32{1: 1.000001, 2: 2} {
		sometimes := altered{Backend: reference.New(), onRead: func(g *ops.Graph, buffer ops.Buffer, values []float32) {
			if buffer == ops.Gradients && faults > 0 {
				faults--
				scaled(buffer, "stem.bias", factor).onRead(g, buffer, values)
			}
		}}
		if _, err := conformance.CheckGradient(f, sometimes, reference.New()); err == nil {
			t.Errorf("a passing fault of %g went unseen", factor)
		}
	}
	f.Graph.Logit().Op.(ops.Linear).Weight.Init = ops.Constant(0)
	if _, err := conformance.CheckGradient(f, faulty, reference.New()); err == nil ||
		!strings.Contains(err.Error(), "are zero") {
		t.Errorf("a gradient of zeros gave %v", err)
	}
}

// An output layer that starts at zero passes no gradient back, and a broken backward pass would go unseen.
func TestACaseOfZerosFails(t *testing.T) {
	blind := conformance.NewCase("blind", func() *conformance.Fixture {
		f := conformance.Quick().Fixture()
		f.Graph.Logit().Op.(ops.Linear).Weight.Init = ops.Constant(0)
		return f
	})
	_, err := conformance.Check(blind, reference.New(), reference.New())
	if err == nil || !strings.Contains(err.Error(), "gradient of the first batch") ||
		!strings.Contains(err.Error(), "are zero") {
		t.Errorf("got %v", err)
	}
}
