package reference

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

func open(t *testing.T, graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) *session {
	t.Helper()
	capacity.Training = true
	s, err := New().Open(graph, inputs, capacity)
	must(t, err)
	must(t, s.Write(ops.Weights, graph.InitialWeights(1)))
	return s.(*session)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each parameter's gradient must give the loss's slope along a random direction.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, c := range conformance.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			f := c.Fixture()
			s := open(t, f.Graph, f.Inputs, f.Capacity)
			update := ops.Update{LossScale: 1, Seed: 7}
			must(t, s.Differentiate(f.First, update))
			// One window from the start of a history and one from a loaded state.
			batch := ops.Batch{f.First[0], f.Second[0]}
			batch[0].Len = min(batch[0].Len, 6)
			batch[0].Save, batch[1].Save = false, false
			must(t, s.Differentiate(batch, update))

			rng := rand.New(rand.NewPCG(1, 2))
			for _, p := range f.Graph.Params {
				weights := s.buffers[ops.Weights][p.Offset:][:p.Len()]
				start, direction, slope := slices.Clone(weights), make([]float64, p.Len()), 0.0
				for i := range direction {
					direction[i] = rng.NormFloat64()
					slope += direction[i] * s.buffers[ops.Gradients][p.Offset+i]
				}
				lossAt := func(distance float64) (loss float64) {
					defer copy(weights, start)
					for i := range weights {
						weights[i] += distance * direction[i]
					}
					pass, err := s.forward(batch, &update)
					must(t, err)
					for _, rowLoss := range pass.crossEntropy().data {
						loss += rowLoss
					}
					return loss
				}
				const h = 1e-6
				measured := (lossAt(h) - lossAt(-h)) / (2 * h)
				if !(math.Abs(measured-slope) <= 1e-6*math.Abs(slope)+1e-8) {
					t.Errorf("%s: the gradient gives a slope of %g, the loss %g", p.Name, slope, measured)
				}
			}
		})
	}
}

func TestCarriedStateEqualsOneLongWindow(t *testing.T) {
	f := conformance.Quick().Fixture()
	f.Capacity.WindowLen = 9
	s := open(t, f.Graph, f.Inputs, f.Capacity)
	whole, pieces := make([]float32, len(f.Inputs.Outcomes)), make([]float32, len(f.Inputs.Outcomes))
	must(t, s.Predict([]ops.Batch{{{Len: 9}}}, whole))
	must(t, s.Predict([]ops.Batch{
		{{Len: 1, Save: true}},
		{{Start: 1, Len: 1, Load: true, Save: true}},
		{{Start: 2, Len: 4, Load: true, Save: true}},
		{{Start: 6, Len: 3, Load: true}},
	}, pieces))
	if whole[8] == 0 || !slices.Equal(whole, pieces) {
		t.Errorf("one window gives %v, four give %v", whole[:9], pieces[:9])
	}
}

func TestStepWorkedByHand(t *testing.T) {
	graph := &ops.Graph{}
	table := graph.Table("logits", 2, 1, ops.Constant(2))
	table.RateScale, table.DecayScale = 0.5, 2
	graph.Gather(table, 0)
	inputs := &ops.Inputs{Outcomes: []uint8{0}, Columns: []ops.Column{{Keys: []int32{1}}}}
	s := open(t, graph, inputs, ops.Capacity{Windows: 1, WindowLen: 1})
	must(t, s.Step(ops.Batch{{Len: 1}}, ops.Update{Number: 1, Rate: 0.25, Decay: 0.125, LossScale: 3}))

	loss, err := s.TakeLoss()
	must(t, err)
	gradient := 3 / (1 + math.Exp(-2))
	for name, pair := range map[string][2]float64{
		"loss":          {loss, math.Log(1 + math.Exp(2))},
		"unread weight": {s.buffers[ops.Weights][0], 2},
		"weight":        {s.buffers[ops.Weights][1], 2 - 0.125*(1+0.25*2)},
		"first moment":  {s.buffers[ops.FirstMoments][1], 0.1 * gradient},
		"second moment": {s.buffers[ops.SecondMoments][1], 0.001 * gradient * gradient},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-7) {
			t.Errorf("%s is %g, want %g", name, pair[0], pair[1])
		}
	}
}
