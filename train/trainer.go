package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/ops"
)

// blendsPerPart is how often the weights are taken into their moving average. Doing it at every step would
// make a step's cost grow with the vocabulary.
const blendsPerPart = 16

// ErrDiverged ends a run whose loss or weights have blown up.
var ErrDiverged = errors.New("training diverged")

// trainer takes one network through epochs of a course.
type trainer struct {
	*course
	backend ops.Backend
	// stepping, if set, is told when steps start and stop.
	stepping func(started bool)

	// The part that is on the device. If there is only one, it stays from epoch to epoch.
	part     *encode.Rows
	schedule *schedule
	session  ops.Session
}

// open puts a part on the device, with the network's buffers.
func (t *trainer) open(p *encode.Rows, n *Network) error {
	if t.part == p {
		return nil
	}
	t.close()
	t.schedule = newSchedule(t.Model, p)
	capacity := ops.Capacity{
		Windows: min(t.Config.Batch, len(t.schedule.walks)), WindowLen: t.Config.Window,
		Slots: t.schedule.slots, Training: true,
	}
	session, err := t.backend.Open(t.Graph(), &p.Inputs, capacity)
	if err != nil {
		return err
	}
	t.part, t.session = p, session
	return n.writeTo(session)
}

func (t *trainer) close() {
	if t.session != nil {
		t.session.Close()
		t.part, t.session = nil, nil
	}
}

// runEpoch trains on every window once, reporting the share done as it goes. It returns the network
// afterwards, and the mean loss.
func (t *trainer) runEpoch(ctx context.Context, n Network, report func(done float64)) (_ *Network, loss float64, err error) {
	n.Epochs++
	rng := rand.New(rand.NewPCG(n.Seed, 1<<32+uint64(n.Epochs)))
	for done, p := range t.inOrder(rng.Perm(len(t.parts))) {
		if err := t.open(p, &n); err != nil {
			return nil, 0, err
		}
		sum, err := t.runPart(ctx, &n, rng, func(share float64) { report((float64(done) + share) / float64(len(t.parts))) })
		if err == nil {
			err = n.readFrom(t.session)
		}
		if loss += sum / float64(t.answers); err != nil {
			return nil, 0, err
		}
	}
	// No working model has a loss several times a coin's.
	if !(loss < 5*math.Ln2) || slices.ContainsFunc(n.Average, func(w float32) bool { return w-w != 0 }) {
		err = fmt.Errorf("%w in epoch %d (loss %.3g): lower --rate from %g", ErrDiverged, n.Epochs, loss, t.Config.Rate)
	}
	return &n, loss, err
}

func (t *trainer) runPart(ctx context.Context, n *Network, rng *rand.Rand, report func(done float64)) (lossSum float64, err error) {
	if t.stepping != nil {
		t.stepping(true)
		defer t.stepping(false)
	}
	batches, answers := t.schedule.epoch(rng), len(t.part.Outcomes)
	// One scale for all batches gives every answer the same weight.
	update := ops.Update{Rate: float32(t.Config.Rate), Decay: float32(t.Config.Decay), LossScale: float32(len(batches)) / float32(answers)}
	every := (len(batches) + blendsPerPart - 1) / blendsPerPart
	epochsApart := float64(every) / float64(len(batches)) * float64(answers) / float64(t.answers)
	for i, batch := range batches {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n.Steps++
		update.Number, update.Seed = n.Steps, rng.Uint64()
		err := t.session.Step(batch, update)
		if left := len(batches) - 1 - i; err == nil && (left == 0 || left%every == 0 && t.Config.Average > 0) {
			err = n.blend(t.session, epochsApart/t.Config.Average)
		}
		if err != nil {
			return 0, err
		}
		report(float64(i+1) / float64(len(batches)))
	}
	return t.session.TakeLoss()
}
