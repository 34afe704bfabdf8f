package train

import (
	"cmp"
	"time"

	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// meter is how far and how fast a run goes.
type meter struct {
	underWay []float64 // by network, the share of an epoch
	last     model.Epoch
	lastOf   int

	trained  int // answers
	stepping int // networks
	since    time.Time
	busy     time.Duration // with any network in its steps
}

func (r *run) newTrainer(c *course, lane ops.Backend) *trainer {
	return &trainer{course: c, backend: lane, stepping: func(started bool) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.stepping > 0 {
			r.busy += time.Since(r.since)
		}
		if r.since, r.stepping = time.Now(), r.stepping-1; started {
			r.stepping += 2
		}
	}}
}

func (m *meter) answersPerSecond() float64 {
	if m.trained == 0 {
		return 0
	}
	return float64(m.trained) / m.busy.Seconds()
}

func (r *run) report(epochEnded bool) {
	if r.Progress == nil || r.abandoned {
		return
	}
	p := Progress{Done: float64(r.Record.Epochs) + r.underWay[chooser], Planned: float64(r.stopsAt()), Last: r.last, EpochEnded: epochEnded, Member: r.lastOf}
	for member := 1; member < len(r.Networks); member++ {
		p.Done, p.Planned = p.Done+float64(cmp.Or(r.Networks[member], &Network{}).Epochs)+r.underWay[member], p.Planned+float64(r.epochsOf(member))
	}
	r.Progress(p)
}
