package train

import (
	"math"
	"slices"

	"cldkt-gpu/internal/bulk"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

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

// Network is all that one set of weights in training keeps from an epoch to the next. An epoch makes a new
// one, so a checkpoint can be written from the last meanwhile.
type Network struct {
	Seed   uint64 `json:"seed"`
	Epochs int    `json:"epochs"`
	Steps  int    `json:"steps"`
	// Buffers holds ops.Weights, ops.FirstMoments and ops.SecondMoments, until the network is finished.
	Buffers [3][]float32 `json:"-"`
	// Average is the weights that are validated and kept. Averaged is the share of the moving average
	// that has been filled so far.
	Average  []float32 `json:"-"`
	Averaged float64   `json:"averaged"`
}

func newNetwork(graph *ops.Graph, seed uint64) *Network {
	weights, zeros := graph.InitialWeights(seed), make([]float32, graph.Size)
	return &Network{Seed: seed, Average: weights, Buffers: [...][]float32{weights, zeros, zeros}}
}

func (n *Network) finished() bool { return n != nil && len(n.Buffers[0]) == 0 }

// withoutBuffers is all that is kept of a finished network.
func (n *Network) withoutBuffers() *Network {
	if n == nil {
		return nil
	}
	return &Network{Seed: n.Seed, Epochs: n.Epochs, Average: n.Average}
}

func (n *Network) buffers() map[ops.Buffer]*[]float32 {
	return map[ops.Buffer]*[]float32{ops.Weights: &n.Buffers[0], ops.FirstMoments: &n.Buffers[1],
		ops.SecondMoments: &n.Buffers[2], ops.Average: &n.Average}
}

// writeTo takes a new session, whose buffers are zero. Until its first step, a network needs no more than weights.
func (n *Network) writeTo(session ops.Session) (err error) {
	for buffer, values := range n.buffers() {
		if err == nil && (n.Steps > 0 || buffer == ops.Weights) {
			err = session.Write(buffer, *values)
		}
	}
	return err
}

func (n *Network) readFrom(session ops.Session) (err error) {
	for buffer, values := range n.buffers() {
		*values = bulk.Make[float32](len(*values))
		if err == nil {
			err = session.Read(buffer, *values)
		}
	}
	return err
}

// blend takes the session's weights into the average, after a time that is given as a share of how far it
// looks back.
func (n *Network) blend(session ops.Session, elapsed float64) error {
	fresh := 1 - math.Exp(-elapsed)
	n.Averaged += fresh * (1 - n.Averaged)
	return session.Blend(float32(fresh / n.Averaged))
}
