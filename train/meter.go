package train

import (
	"cmp"
	"time"

	"cldkt-gpu/model"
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

// watcher tells the run how one network's epoch goes. The zero one tells nobody.
type watcher struct {
	run   *run
	place int
}

func (r *run) watch(place int) watcher {
	if place == unrecorded {
		return watcher{}
	}
	return watcher{r, place}
}

// stepping starts the steps on so many answers, and returns the function that ends them.
func (w watcher) stepping(answers int) (end func()) {
	if w.run == nil {
		return func() {}
	}
	w.run.locked(func() { w.run.change(+1, 0) })
	return func() { w.run.locked(func() { w.run.change(-1, answers) }) }
}

func (w watcher) reached(share float64) {
	if w.run == nil {
		return
	}
	w.run.locked(func() {
		w.run.underWay[w.place] = share
		w.run.report(false)
	})
}

func (m *meter) change(networks, answers int) {
	if m.stepping > 0 {
		m.busy += time.Since(m.since)
	}
	m.since = time.Now()
	m.stepping += networks
	m.trained += answers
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
	p := Progress{Done: float64(r.Record.Epochs) + r.underWay[chooser], Planned: float64(r.stopsAt()), Last: r.last,
		EpochEnded: epochEnded, Member: r.lastOf}
	for member := 1; member < len(r.Networks); member++ {
		p.Done = p.Done + float64(cmp.Or(r.Networks[member], &Network{}).Epochs) + r.underWay[member]
		p.Planned += float64(r.epochsOf(member))
	}
	r.Progress(p)
}
