package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// averagesPerPart is how often the weights are fetched for their moving average. Doing it at every
// step would make a step's cost grow with the vocabulary.
const averagesPerPart = 16

// ErrDiverged ends a run whose loss or weights have blown up.
var ErrDiverged = errors.New("training diverged")

// Network is all that one set of weights in training keeps from an epoch to the next.
type Network struct {
	Seed   uint64 `json:"seed"`
	Epochs int    `json:"epochs"`
	Steps  int    `json:"steps"`
	// Buffers holds ops.Weights, ops.FirstMoments and ops.SecondMoments.
	Buffers [len(trainedBuffers)][]float32 `json:"-"`
	// Average is the weights that are validated and kept. Averaged is the share of the moving average
	// that has been filled so far.
	Average  []float32 `json:"-"`
	Averaged float64   `json:"averaged"`
}

var trainedBuffers = [...]ops.Buffer{ops.Weights, ops.FirstMoments, ops.SecondMoments}

func newNetwork(graph *ops.Graph, seed uint64) *Network {
	weights := graph.InitialWeights(seed)
	return &Network{Seed: seed, Average: slices.Clone(weights),
		Buffers: [...][]float32{weights, make([]float32, graph.Size), make([]float32, graph.Size)}}
}

// trainer runs epochs of any network of one model over one set of learners.
type trainer struct {
	backend  ops.Backend
	model    *model.Model
	encoder  *encode.Encoder
	learners []int32
	parts    [][]int32
	answers  int

	// The part that is on the device. If there is only one, it stays from epoch to epoch.
	session  ops.Session
	schedule *schedule
}

func newTrainer(backend ops.Backend, config model.Config, log *data.Log, learners []int32) (*trainer, error) {
	m, err := model.New(config, log, learners)
	if err != nil {
		return nil, err
	}
	encoder, err := m.Fit(log, learners)
	// Files are often sorted by school or date, and each part should be like the whole.
	mixed := slices.Clone(learners)
	rand.New(rand.NewPCG(uint64(config.Seed), 0)).Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
	return &trainer{backend: backend, model: m, encoder: encoder, learners: learners, parts: encode.Parts(log, mixed), answers: log.Count(learners)}, err
}

func (t *trainer) open(learners []int32) error {
	t.close()
	part := t.encoder.Encode(learners)
	t.schedule = newSchedule(t.model, part)
	config := t.model.Config
	capacity := ops.Capacity{Windows: min(config.Batch, len(t.schedule.walks)), WindowLen: config.Window, Slots: t.schedule.slots, Training: true}
	session, err := t.backend.Open(t.model.Graph(), &part.Inputs, capacity)
	if err == nil {
		t.session = session
	}
	return err
}

func (t *trainer) close() {
	if t.session != nil {
		t.session.Close()
		t.session = nil
	}
}

// runEpoch trains on every window once, reporting the share done as it goes. It returns the mean loss
// and the time spent in steps. After an error the network is not to be used.
func (t *trainer) runEpoch(ctx context.Context, n *Network, report func(done float64)) (loss float64, took time.Duration, err error) {
	n.Epochs++
	rng := rand.New(rand.NewPCG(n.Seed, 1<<32+uint64(n.Epochs)))
	for done, part := range rng.Perm(len(t.parts)) {
		if t.session == nil || len(t.parts) > 1 {
			if err := t.open(t.parts[part]); err != nil {
				return 0, 0, err
			}
		}
		started := time.Now()
		if err := t.runPart(ctx, n, rng, func(share float64) { report((float64(done) + share) / float64(len(t.parts))) }); err != nil {
			return 0, 0, err
		}
		sum, err := t.session.TakeLoss()
		if err != nil {
			return 0, 0, err
		}
		loss, took = loss+sum/float64(t.answers), took+time.Since(started)
	}
	// No working model has a loss several times a coin's.
	if !(loss < 5*math.Ln2) || slices.ContainsFunc(n.Average, func(w float32) bool { return w-w != 0 }) {
		err = fmt.Errorf("%w in epoch %d (loss %.3g): lower --rate from %g", ErrDiverged, n.Epochs, loss, t.model.Config.Rate)
	}
	return loss, took, err
}

func (t *trainer) runPart(ctx context.Context, n *Network, rng *rand.Rand, report func(done float64)) error {
	if err := n.transfer(t.session.Write); err != nil {
		return err
	}
	config, batches := t.model.Config, t.schedule.epoch(rng)
	// One scale for all batches gives every answer the same weight.
	update := ops.Update{Rate: float32(config.Rate), Decay: float32(config.Decay), LossScale: float32(len(batches)) / float32(t.schedule.answers)}
	every := (len(batches) + averagesPerPart - 1) / averagesPerPart
	ofEpoch := float64(t.schedule.answers) / float64(t.answers)
	for i, batch := range batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		n.Steps++
		update.Number, update.Seed = n.Steps, rng.Uint64()
		if err := t.session.Step(batch, update); err != nil {
			return err
		}
		if left := len(batches) - 1 - i; left == 0 || left%every == 0 && config.Average > 0 {
			if err := t.session.Read(ops.Weights, n.Buffers[0]); err != nil {
				return err
			}
			n.average(float64(every) / float64(len(batches)) * ofEpoch / config.Average)
		}
		report(float64(i+1) / float64(len(batches)))
	}
	return n.transfer(t.session.Read)
}

func (n *Network) transfer(move func(ops.Buffer, []float32) error) error {
	for i, buffer := range trainedBuffers {
		if err := move(buffer, n.Buffers[i]); err != nil {
			return err
		}
	}
	return nil
}

// average takes in the current weights, after a time that is given as a share of how far it looks back.
func (n *Network) average(elapsed float64) {
	fresh := 1 - math.Exp(-elapsed)
	n.Averaged += fresh * (1 - n.Averaged)
	share := float32(fresh / n.Averaged)
	for i, weight := range n.Buffers[0] {
		n.Average[i] = (1-share)*n.Average[i] + share*weight
	}
}
