package train

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"cldkt-gpu/internal/option"
	"cldkt-gpu/ops"
)

// ErrDiverged ends a run whose loss or weights have blown up.
var ErrDiverged = errors.New("training diverged")

// lesson is what one network trains on.
type lesson interface {
	Graph() *ops.Graph
	// epoch yields the parts of the epoch that a network has begun.
	epoch(n *Network) iter.Seq[part]
}

// part is as many rows as a device holds at once, and the steps to take on them.
type part struct {
	inputs   *ops.Inputs
	capacity ops.Capacity
	steps    []step
	// share is how much of the epoch it is.
	share float64
}

type step struct {
	batch  ops.Batch
	update ops.Update
	// blend is above zero if the weights then go into their average. It is what Network.blend takes.
	blend float64
}

// trainer takes one network through epochs of a lesson.
type trainer struct {
	lesson
	backend ops.Backend
	watcher watcher

	// The rows that are on the device. If an epoch has only one part, they stay for the next.
	inputs  *ops.Inputs
	session ops.Session
}

// open puts a part on the device, with the network's buffers.
func (t *trainer) open(p part, n *Network) error {
	if t.inputs == p.inputs {
		return nil
	}
	t.close()
	session, err := t.backend.Open(t.Graph(), p.inputs, p.capacity)
	if err != nil {
		return err
	}
	t.inputs, t.session = p.inputs, session
	return n.writeTo(session)
}

func (t *trainer) close() {
	if t.session != nil {
		t.session.Close()
		t.inputs, t.session = nil, nil
	}
}

// runEpoch returns the network afterwards, and the mean loss.
func (t *trainer) runEpoch(ctx context.Context, n Network) (_ *Network, loss float64, err error) {
	n.Epochs++
	var done float64
	var rate float32
	for p := range t.epoch(&n) {
		if err := t.open(p, &n); err != nil {
			return nil, 0, err
		}
		sum, err := t.runPart(ctx, p, &n, done)
		if err == nil {
			err = n.readFrom(t.session)
		}
		if err != nil {
			return nil, 0, err
		}
		loss += sum * p.share / float64(len(p.inputs.Outcomes))
		done += p.share
		rate = p.steps[0].update.Rate
	}
	// No working model has a loss several times a coin's.
	if !(loss < 5*math.Ln2) || slices.ContainsFunc(n.Average, func(w float32) bool { return w-w != 0 }) {
		err = option.Errorf("%w in epoch %d (loss %.3g): lower {rate} from %g", ErrDiverged, n.Epochs, loss, rate)
	}
	return &n, loss, err
}

// runPart starts where a share of the epoch is done.
func (t *trainer) runPart(ctx context.Context, p part, n *Network, done float64) (lossSum float64, err error) {
	defer t.watcher.stepping(len(p.inputs.Outcomes))()
	for i, s := range p.steps {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n.Steps++
		s.update.Number = n.Steps
		err := t.session.Step(s.batch, s.update)
		if err == nil && s.blend > 0 {
			err = n.blend(t.session, s.blend)
		}
		if err != nil {
			return 0, err
		}
		t.watcher.reached(done + p.share*float64(i+1)/float64(len(p.steps)))
	}
	return t.session.TakeLoss()
}
