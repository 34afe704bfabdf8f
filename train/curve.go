package train

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

const (
	// curveWindow is how many rows stand together in a batch. They are one learner's, so more would make a
	// batch's rows too much alike.
	curveWindow = 4
	// The batch is sized for about curveSteps steps, over which the rate falls evenly to zero.
	curveEpochs, curveSteps, curveRate = 6, 1000, 0.01
	// curveDecay is the weight decay for curveRows rows. Fewer need more.
	curveDecay, curveRows = 0.05, 100_000
)

// trainCurve returns the model's forgetting curve, if its definition has one. That takes a moment and a fixed
// number of steps, so it needs no validation and no checkpoint.
func (r *run) trainCurve(ctx context.Context, lane ops.Backend) (*model.Curve, error) {
	c, err := r.final()
	if err != nil {
		return nil, err
	}
	curve, err := c.NewCurve()
	if curve == nil {
		return nil, err
	}
	var rows *ops.Inputs
	rows, curve.Ranges = c.encoder.SkillRows(r.FinalLearners())
	return curve, fitCurve(ctx, lane, curve, rows, uint64(r.Config.Seed))
}

func fitCurve(ctx context.Context, backend ops.Backend, curve *model.Curve, rows *ops.Inputs, seed uint64) error {
	var windows []ops.Window
	for at := 0; at < len(rows.Outcomes); at += curveWindow {
		windows = append(windows, ops.Window{Start: int32(at), Len: int32(min(curveWindow, len(rows.Outcomes)-at))})
	}
	batch := max(8, min(len(windows)*curveEpochs/curveSteps, 1024))
	steps := curveEpochs * ((len(windows) + batch - 1) / batch)
	session, err := backend.Open(curve.Graph, rows, ops.Capacity{Windows: batch, WindowLen: curveWindow, Training: true})
	if err != nil {
		return err
	}
	defer session.Close()
	err = session.Write(ops.Weights, curve.Weights)
	rng := rand.New(rand.NewPCG(seed, 0))
	update := ops.Update{Decay: float32(curveDecay * math.Sqrt(curveRows/float64(len(rows.Outcomes)))), LossScale: 1 / float32(batch*curveWindow)}
	for range curveEpochs {
		rng.Shuffle(len(windows), func(i, j int) { windows[i], windows[j] = windows[j], windows[i] })
		for next := range slices.Chunk(windows, batch) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			update.Rate = float32(curveRate * (1 - float64(update.Number)/float64(steps)))
			update.Number++
			err = session.Step(next, update)
		}
	}
	return cmp.Or(err, session.Read(ops.Weights, curve.Weights))
}
