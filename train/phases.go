package train

import (
	"cmp"
	"context"
	"math"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// phase is the training of one network: on what, from which weights, and for how long.
type phase struct {
	lesson func() (lesson, error)
	// network is where the run keeps it between epochs.
	network **Network
	// start is nil if another phase hands the network over.
	start func(*ops.Graph) *Network
	// left is how many more epochs the network needs as far as is known, and whether that is final. It only grows,
	// so a member can train while the chooser is still at work.
	left func(done int) (epochs int, final bool)
	// place is the network's among the State's, or unrecorded.
	place int
}

const (
	// chooser is the place of the network that validation watches. The members follow it.
	chooser = 0
	// unrecorded is that of a network that takes a moment, and so has no progress and no checkpoint.
	unrecorded = -1
)

// A chooser that goes on as a member takes one more epoch for each onwardShare that it has had.
const onwardShare = 4

// phases are in the order that they get lanes. The chooser is first, as the members wait for it. The first member
// is last: it may be the chooser's own sequel, and would then hold a lane to no purpose.
func (r *run) phases() []phase {
	list := []phase{r.phaseAt(chooser, r.choosing)}
	list[0].left = func(int) (int, bool) { return r.stopsAt() - r.Record.Epochs, true }
	for member := r.Config.Members; member > 0; member-- {
		if member == 1 && !r.SkipCurve {
			list = append(list, r.curvePhase())
		}
		p := r.phaseAt(member, r.final)
		p.left = func(done int) (int, bool) { return r.epochsOf(member) - done, !r.undecided() }
		if r.follows(member) {
			p.start = nil
		}
		list = append(list, p)
	}
	return list
}

func (r *run) phaseAt(place int, set func() (*trainingSet, error)) phase {
	return phase{
		place: place, network: &r.Networks[place],
		start: func(graph *ops.Graph) *Network { return newNetwork(graph, r.seedOf(place)) },
		lesson: func() (lesson, error) {
			s, err := set()
			return &windowLesson{trainingSet: s}, err
		},
	}
}

func (r *run) seedOf(place int) uint64 { return uint64(place)<<32 | uint64(r.Config.Seed) }

// undecided is true while validation may still improve.
func (r *run) undecided() bool { return r.Record.Epochs < r.stopsAt() }

func (r *run) stopsAt() int {
	return min(r.Config.Epochs, max(r.Record.BestEpoch, 1)+r.Config.Patience)
}

// follows reports whether a member is the chooser from its best epoch on.
func (r *run) follows(member int) bool { return member == 1 && r.Config.Refit != model.RefitAfresh }

func (r *run) epochsOf(member int) int {
	switch {
	case !r.follows(member):
		return r.Record.BestEpoch
	case r.Config.Refit == model.RefitOnward:
		return (r.Record.BestEpoch + onwardShare - 1) / onwardShare
	}
	return 0
}

// train is the one loop of every phase.
func (r *run) train(ctx context.Context, lane ops.Backend, p phase) error {
	l, err := p.lesson()
	if err != nil || l == nil {
		return err
	}
	t := &trainer{lesson: l, backend: lane, watcher: r.watch(p.place)}
	defer t.close()
	var judge *validation
	if p.place == chooser {
		judge = r.newValidation(lane)
		defer judge.Close()
	}
	for {
		n, more, err := r.awaitEpoch(ctx, p)
		if err != nil || !more {
			return err
		}
		if n == nil {
			n = p.start(l.Graph())
		}
		n, loss, err := t.runEpoch(ctx, *n)
		if err != nil {
			return err
		}
		valid := metrics.Metrics{AUC: metrics.Figure(math.NaN()), LogLoss: metrics.Figure(math.NaN())}
		if judge != nil {
			if valid, err = judge.measure(n); err != nil {
				return err
			}
		}
		if err := r.endEpoch(p, n, loss, valid); err != nil {
			return err
		}
	}
}

// awaitEpoch waits until it is known whether a phase needs another epoch. Its network is nil before the first.
func (r *run) awaitEpoch(ctx context.Context, p phase) (_ *Network, more bool, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; ctx.Err() == nil; r.changed.Wait() {
		n := *p.network
		left, final := p.left(cmp.Or(n, &Network{}).Epochs)
		switch wanted := left > 0 && !n.finished(); {
		case wanted && p.place == chooser && r.GiveUp != nil && r.GiveUp(r.Record.Curve):
			return nil, false, ErrGaveUp
		case wanted && (n != nil || p.start != nil):
			return n, true, nil
		case final:
			*p.network = n.withoutBuffers()
			return nil, false, nil
		}
	}
	return nil, false, ctx.Err()
}

// endEpoch is the only place where the State moves on.
func (r *run) endEpoch(p phase, n *Network, loss float64, valid metrics.Metrics) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.abandoned {
		return context.Canceled
	}
	*p.network = n
	if p.place == unrecorded {
		return nil
	}
	r.last = model.Epoch{Epoch: n.Epochs, Loss: metrics.Figure(loss), ValidAUC: valid.AUC, ValidLoss: valid.LogLoss}
	r.lastOf, r.underWay[p.place] = p.place, 0
	if p.place == chooser {
		r.recordChoice(n, valid)
	}
	r.changed.Broadcast()
	r.report(true)
	if r.Checkpoint == nil {
		return nil
	}
	return r.Checkpoint(new(r.snapshot()))
}
