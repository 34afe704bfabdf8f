package conformance

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/ops"
)

// transcript is all that a back end showed while it played the script.
type transcript struct {
	sightings []sighting
	optimiser *optimiserStart
}

// sighting is one buffer at one moment.
type sighting struct {
	kind   kind
	name   string
	values []float32
	// before is what the buffer held earlier: the weights before their steps, or the old values of
	// the elements that fixed marks as not to be touched.
	before []float32
	fixed  []bool
	// windows are those that gave the values.
	windows []ops.Window
}

type kind int

const (
	logits kind = iota
	loss
	gradients
	state
	weights
	moments
)

// optimiserStart keeps the comparison of steps well conditioned. Adam divides by the gradient's own
// size, so from zero moments it would blow rounding noise up to a whole step wherever a gradient is
// about zero. Steps therefore start in one of two ways that keep the divisor away from zero.
type optimiserStart struct {
	// faintLoss is a LossScale that leaves every gradient below Epsilon, for a step from zero moments.
	faintLoss float32
	// first and second are moments of the size of each parameter's gradient, as in mid training.
	first, second []float32
}

const lossScale = 0.25

func newOptimiserStart(graph *ops.Graph, gradient []float32) *optimiserStart {
	start := &optimiserStart{first: make([]float32, graph.Size), second: make([]float32, graph.Size)}
	rng := rand.New(rand.NewPCG(2, 3))
	largest := max(slices.Max(gradient), -slices.Min(gradient))
	start.faintLoss = lossScale * ops.Epsilon / largest
	for _, p := range graph.Params {
		size := max(norm(p.Of(gradient))/math.Sqrt(float64(p.Len())), 1e-3*float64(largest))
		for i := range p.Len() {
			p.Of(start.first)[i] = float32(0.3 * size * rng.NormFloat64())
			p.Of(start.second)[i] = float32(0.01 * size * size * (0.5 + rng.Float64()))
		}
	}
	return start
}

// player makes session calls until one fails.
type player struct {
	*Fixture
	transcript
	session ops.Session
	err     error
	// windows are those of the last calls that ran any.
	windows []ops.Window
}

// play runs the script. The oracle passes no optimiserStart, and derives it from its gradients.
func play(f *Fixture, backend ops.Backend, start *optimiserStart) (*transcript, error) {
	p := &player{Fixture: f, transcript: transcript{optimiser: start}}
	initial := f.Graph.InitialWeights(1)
	p.within(backend, false, func() {
		p.write(ops.Weights, initial)
		p.predict("of two batches in turn", f.First, f.Second)
	})
	p.within(backend, true, func() {
		p.write(ops.Weights, initial)
		gradient := p.differentiate("of the first batch", f.First, 11)
		p.differentiate("of the second batch", f.Second, 1<<63+12)
		if p.optimiser == nil {
			p.optimiser = newOptimiserStart(f.Graph, gradient)
		}
		p.stepFromZero(initial)
		p.stepFromMoments(initial)

		edited := p.read(ops.State)
		for i := range edited {
			edited[i] *= -0.5
		}
		p.write(ops.State, edited)
		p.predict("after steps, from a written state", f.Second)
	})
	return &p.transcript, p.err
}

func (p *player) within(backend ops.Backend, training bool, script func()) {
	capacity := p.Capacity
	capacity.Training = training
	p.try(func() (err error) {
		p.session, err = backend.Open(p.Graph, p.Inputs, capacity)
		return err
	})
	if p.err == nil {
		script()
		p.err = errors.Join(p.err, p.session.Close())
	}
}

func (p *player) try(call func() error) {
	if p.err == nil {
		p.err = call()
	}
}

func (p *player) see(s sighting) {
	s.windows = p.windows
	p.sightings = append(p.sightings, s)
}

func (p *player) read(buffer ops.Buffer) []float32 {
	size := p.Graph.Size
	if buffer == ops.State {
		size = p.Capacity.Slots * p.Graph.StateWidth
	}
	values := slices.Repeat([]float32{float32(math.NaN())}, size)
	p.try(func() error { return p.session.Read(buffer, values) })
	return values
}

func (p *player) write(buffer ops.Buffer, values []float32) {
	p.try(func() error { return p.session.Write(buffer, values) })
}

func (p *player) predict(when string, batches ...ops.Batch) {
	const untouched = 1.0 / 1024
	rows := len(p.Inputs.Outcomes)
	s := sighting{kind: logits, name: "logits " + when, before: slices.Repeat([]float32{untouched}, rows)}
	s.values, s.fixed = slices.Clone(s.before), slices.Repeat([]bool{true}, rows)
	p.windows = slices.Concat(batches...)
	for _, w := range p.windows {
		clear(s.fixed[w.Start:][:w.Len])
	}
	p.try(func() error { return p.session.Predict(batches, s.values) })
	p.see(s)
	p.see(sighting{kind: state, name: "state with the logits " + when, values: p.read(ops.State)})
}

func (p *player) differentiate(when string, batch ops.Batch, seed uint64) []float32 {
	p.windows = batch
	p.try(func() error {
		return p.session.Differentiate(batch, ops.Update{Number: 1, LossScale: lossScale, Seed: seed})
	})
	gradient := p.read(ops.Gradients)
	p.seeLossAndState(when)
	p.see(sighting{kind: gradients, name: "gradient " + when, values: gradient})
	return gradient
}

func (p *player) seeLossAndState(when string) {
	var total float64
	p.try(func() (err error) {
		total, err = p.session.TakeLoss()
		return err
	})
	p.see(sighting{kind: loss, name: "loss " + when, values: []float32{float32(total)}})
	p.see(sighting{kind: state, name: "state with the loss " + when, values: p.read(ops.State)})
}

func (p *player) step(batch ops.Batch, number int, scale float32) {
	update := ops.Update{Number: number, Rate: 0.02, Decay: 0.01 * float32(number), LossScale: scale,
		Seed: uint64(number)}
	p.windows = batch
	lent := slices.Clone(batch)
	p.try(func() error { return p.session.Step(lent, update) })
	clear(lent) // a caller may reuse the batch at once
}

func (p *player) stepFromZero(initial []float32) {
	p.step(p.Second, 1, p.optimiser.faintLoss)
	zeros := make([]float32, p.Graph.Size)
	p.seeOptimiser("after a first step", initial, zeros, zeros, nil)
}

func (p *player) stepFromMoments(initial []float32) {
	start := p.optimiser
	p.write(ops.Weights, initial)
	p.write(ops.FirstMoments, start.first)
	p.write(ops.SecondMoments, start.second)
	for i, batch := range []ops.Batch{p.Second, p.First, p.Second} {
		p.step(batch, 2+i, lossScale)
		p.try(func() error { return p.session.Blend(0.75 / float32(1+i)) })
	}
	// A step decays both moments of every weight that it may change.
	first, second := p.read(ops.FirstMoments), p.read(ops.SecondMoments)
	fixed := make([]bool, p.Graph.Size)
	for i := range fixed {
		fixed[i] = first[i] == start.first[i] && second[i] == start.second[i]
	}
	p.seeOptimiser("after three steps", initial, start.first, start.second, fixed)
	p.see(sighting{kind: moments, name: "average of three steps", values: p.read(ops.Average)})
	p.seeLossAndState("of four steps")
}

func (p *player) seeOptimiser(when string, initial, first, second []float32, fixed []bool) {
	see := func(k kind, name string, buffer ops.Buffer, before []float32) {
		p.see(sighting{kind: k, name: name + " " + when, values: p.read(buffer), before: before, fixed: fixed})
	}
	see(moments, "first moments", ops.FirstMoments, first)
	see(moments, "second moments", ops.SecondMoments, second)
	see(weights, "weights", ops.Weights, initial)
}
