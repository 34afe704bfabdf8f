package train

import (
	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// validation measures the chooser after each epoch.
type validation struct {
	*model.Scorer
	outcomes []data.Outcome
}

func (r *run) newValidation(lane ops.Backend) *validation {
	set, _ := r.choosing() // the chooser's lesson has had it
	r.locked(func() { r.chosen = set.Model })
	return &validation{set.NewScorer(set.encoder, lane, r.Split.Valid), r.Log.Outcomes(r.Split.Valid)}
}

func (v *validation) measure(n *Network) (metrics.Metrics, error) {
	scores, err := v.Score(n.Average)
	if err != nil {
		return metrics.Metrics{}, err
	}
	return metrics.Measure(scores, v.outcomes), nil
}

// recordChoice takes in the chooser's latest epoch. After its last, a member that follows it starts from its best
// weights, with its last moments.
func (r *run) recordChoice(n *Network, valid metrics.Metrics) {
	record := &r.Record
	record.Epochs++
	record.Curve = append(record.Curve, r.last)
	if record.BestEpoch == 0 || r.improves(valid, record.Valid) {
		record.BestEpoch, record.Valid, r.Best = record.Epochs, valid, n.Average
	}
	if r.undecided() {
		return
	}
	r.Networks[chooser] = nil
	if r.follows(1) {
		r.Networks[1] = &Network{Seed: r.seedOf(1), Steps: n.Steps, Averaged: n.Averaged, Average: r.Best,
			Buffers: [...][]float32{r.Best, n.Buffers[1], n.Buffers[2]}}
	}
}

// improves goes by AUC, or by loss where the validation answers are all alike and have none.
func (r *run) improves(now, best metrics.Metrics) bool {
	if now.AUC >= 0 {
		return now.AUC > best.AUC+metrics.Figure(r.Config.Gain)
	}
	return now.LogLoss < best.LogLoss
}
