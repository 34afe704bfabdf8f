package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// averagesPerEpoch is how often the weights are fetched for their moving average. Doing it at every
// step would make a step's cost grow with the vocabulary.
const averagesPerEpoch = 16

// network is one set of weights in training.
type network struct {
	config   model.Config
	schedule *schedule
	session  ops.Session
	seed     uint64

	steps int
	// average is the weights that are validated and kept, and averaged is the share of it that real
	// weights have filled so far.
	average  []float32
	averaged float64
	fetched  []float32
}

func newNetwork(backend ops.Backend, m *model.Model, inputs *ops.Inputs, s *schedule, seed uint64) (*network, error) {
	capacity := ops.Capacity{Windows: min(m.Config.Batch, len(s.walks)), WindowLen: m.Config.Window, Slots: s.slots, Training: true}
	session, err := backend.Open(m.Graph(), inputs, capacity)
	if err != nil {
		return nil, err
	}
	weights := m.Graph().InitialWeights(seed)
	if err := session.Write(ops.Weights, weights); err != nil {
		session.Close()
		return nil, err
	}
	return &network{config: m.Config, schedule: s, session: session, seed: seed, average: weights, fetched: slices.Clone(weights)}, nil
}

// runEpoch trains on every window once and returns the mean loss. It reports the share done as it goes.
func (n *network) runEpoch(ctx context.Context, epoch int, report func(done float64)) (float64, error) {
	rng := rand.New(rand.NewPCG(n.seed, 1<<32+uint64(epoch)))
	batches := n.schedule.epoch(rng)
	// One scale for all batches gives every answer the same weight.
	update := ops.Update{Rate: float32(n.config.Rate), Decay: float32(n.config.Decay), LossScale: float32(len(batches)) / float32(n.schedule.answers)}
	every := (len(batches) + averagesPerEpoch - 1) / averagesPerEpoch
	for i, batch := range batches {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n.steps++
		update.Number, update.Seed = n.steps, rng.Uint64()
		if err := n.session.Step(batch, update); err != nil {
			return 0, err
		}
		if left := len(batches) - 1 - i; left == 0 || left%every == 0 && n.config.Average > 0 {
			if err := n.updateAverage(float64(every) / float64(len(batches))); err != nil {
				return 0, err
			}
		}
		report(float64(i+1) / float64(len(batches)))
	}
	loss, err := n.session.TakeLoss()
	loss /= float64(n.schedule.answers)
	if err == nil && n.diverged(loss) {
		err = fmt.Errorf("%w in epoch %d (loss %.3g): lower --rate from %g", ErrDiverged, epoch, loss, n.config.Rate)
	}
	return loss, err
}

// ErrDiverged ends a run whose loss or weights have blown up.
var ErrDiverged = errors.New("training diverged")

// diverged is true of a loss several times a coin's, which no working model has, and of weights that
// are no longer numbers.
func (n *network) diverged(loss float64) bool {
	return !(loss < 5*math.Ln2) || slices.ContainsFunc(n.average, func(w float32) bool { return w-w != 0 })
}

func (n *network) updateAverage(epochsPassed float64) error {
	if err := n.session.Read(ops.Weights, n.fetched); err != nil {
		return err
	}
	fresh := 1 - math.Exp(-epochsPassed/n.config.Average)
	n.averaged += fresh * (1 - n.averaged)
	share := float32(fresh / n.averaged)
	for i, weight := range n.fetched {
		n.average[i] = (1-share)*n.average[i] + share*weight
	}
	return nil
}
