package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// chooser is the position among a State's networks of the one that validation watches.
const chooser = 0

// A chooser that goes on as a member takes one more epoch for each onwardShare that it has had.
const onwardShare = 4

// State is a run between epochs.
type State struct {
	Record model.Record
	// Best is the chooser's weights at its best epoch so far.
	Best []float32
	// Networks holds the chooser and then each member, or nil for one that has not begun.
	Networks []*Network
}

// snapshot is safe from later epochs, which replace networks and never change one.
func (s *State) snapshot() State {
	return State{s.Record, s.Best, slices.Clone(s.Networks)}
}

// undecided is true while validation may still improve.
func (r *run) undecided() bool { return r.Record.Epochs < r.stopsAt() }

func (r *run) stopsAt() int {
	return min(r.Config.Epochs, max(r.Record.BestEpoch, 1)+r.Config.Patience)
}

// follows reports whether a member is the chooser from its best epoch on.
func (r *run) follows(member int) bool { return member == 1 && r.Config.Refit != model.RefitAfresh }

// epochsOf is how many a member needs, as far as is known. That only grows, so it can train for them while the
// chooser is still at work.
func (r *run) epochsOf(member int) int {
	switch {
	case !r.follows(member):
		return r.Record.BestEpoch
	case r.Config.Refit == model.RefitOnward:
		return (r.Record.BestEpoch + onwardShare - 1) / onwardShare
	}
	return 0
}

func (r *run) choose(ctx context.Context, lane ops.Backend) error {
	c, err := r.choosing()
	if err != nil {
		return err
	}
	r.locked(func() { r.chosen = c.Model })
	t, scorer := r.newTrainer(c, lane), c.NewScorer(c.encoder, lane, r.Split.Valid)
	defer t.close()
	defer scorer.Close()
	outcomes, record := r.Log.Outcomes(r.Split.Valid), &r.Record
	for r.undecided() {
		if r.GiveUp != nil && r.GiveUp(record.Curve) {
			return ErrGaveUp
		}
		n, epoch, err := r.runEpoch(ctx, t, chooser)
		if err != nil {
			return err
		}
		scores, err := scorer.Score(n.Average)
		if err != nil {
			return err
		}
		valid := metrics.Measure(scores, outcomes)
		epoch.ValidAUC, epoch.ValidLoss = valid.AUC, valid.LogLoss
		if err := r.endEpoch(chooser, n, epoch, func() {
			record.Epochs, record.Curve = record.Epochs+1, append(record.Curve, epoch)
			if record.BestEpoch == 0 || r.improves(valid, record.Valid) {
				record.BestEpoch, record.Valid, r.Best = record.Epochs, valid, n.Average
			}
			if !r.undecided() {
				r.handOver(n)
			}
		}); err != nil {
			return err
		}
	}
	return nil
}

// handOver ends the chooser. A member that follows it starts from its best weights, with its last moments.
func (r *run) handOver(last *Network) {
	if r.Networks[chooser] = nil; r.follows(1) {
		r.Networks[1] = &Network{Seed: r.seedOf(1), Steps: last.Steps, Averaged: last.Averaged, Average: r.Best,
			Buffers: [...][]float32{r.Best, last.Buffers[1], last.Buffers[2]}}
	}
}

// improves goes by AUC, or by loss where the validation answers are all alike and have none.
func (r *run) improves(now, best metrics.Metrics) bool {
	if now.AUC >= 0 {
		return now.AUC > best.AUC+metrics.Figure(r.Config.Gain)
	}
	return now.LogLoss < best.LogLoss
}

func (r *run) trainMember(ctx context.Context, lane ops.Backend, member int) error {
	c, err := r.final()
	if err != nil {
		return err
	}
	t := r.newTrainer(c, lane)
	defer t.close()
	for r.awaitEpoch(ctx, member) {
		n, epoch, err := r.runEpoch(ctx, t, member)
		if err == nil {
			err = r.endEpoch(member, n, epoch, func() {})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitEpoch waits until it is known whether a member needs another epoch.
func (r *run) awaitEpoch(ctx context.Context, member int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; ctx.Err() == nil; r.changed.Wait() {
		n := r.Networks[member]
		switch wanted := cmp.Or(n, &Network{}).Epochs < r.epochsOf(member) && !n.finished(); {
		case wanted && (n != nil || !r.follows(member)):
			return true
		case !r.undecided():
			r.Networks[member] = &Network{Seed: n.Seed, Epochs: n.Epochs, Average: n.Average}
			return false
		}
	}
	return true // so that the epoch gives the context's error
}

func (r *run) seedOf(network int) uint64 { return uint64(network)<<32 | uint64(r.Config.Seed) }

// runEpoch leaves the State as it is. Only a network's own goroutine replaces it there.
func (r *run) runEpoch(ctx context.Context, t *trainer, network int) (*Network, model.Epoch, error) {
	var n *Network
	if r.locked(func() { n = r.Networks[network] }); n == nil {
		n = newNetwork(t.Graph(), r.seedOf(network))
	}
	if err := ctx.Err(); err != nil {
		return nil, model.Epoch{}, err
	}
	after, loss, err := t.runEpoch(ctx, *n, func(share float64) {
		r.locked(func() {
			r.underWay[network] = share
			r.report(false)
		})
	})
	r.locked(func() { r.trained += t.answers })
	none := metrics.Figure(math.NaN())
	return after, model.Epoch{Epoch: n.Epochs + 1, Loss: metrics.Figure(loss), ValidAUC: none, ValidLoss: none}, err
}

func (r *run) endEpoch(network int, n *Network, epoch model.Epoch, also func()) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.abandoned {
		return context.Canceled
	}
	r.Networks[network], r.underWay[network], r.last, r.lastOf = n, 0, epoch, network
	also()
	r.changed.Broadcast()
	if r.report(true); r.Checkpoint == nil {
		return nil
	}
	return r.Checkpoint(new(r.snapshot()))
}
