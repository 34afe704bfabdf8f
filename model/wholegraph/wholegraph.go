// Package wholegraph makes a model's whole graph, on the demo's rows, into cases that any back end must pass.
package wholegraph

import (
	"math/rand/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

// Network is a graph with rows to run on. Its starting weights are perturbed, since one that starts at zero
// would hide the gradients of all that lies behind it.
type Network struct {
	Name   string
	Graph  *ops.Graph
	Inputs *ops.Inputs
}

// Networks returns a model's network, and then its forgetting curve if it has one.
func Networks(name string, settings map[string]float64) ([]Network, error) {
	log, err := data.Demo(data.Options{})
	if err != nil {
		return nil, err
	}
	config, err := model.Configure(name, model.SizeOf(log), settings)
	if err != nil {
		return nil, err
	}
	m, err := model.New(config, log, log.Everyone())
	if err != nil {
		return nil, err
	}
	encoder, _, err := m.Fit(encode.Source{Log: log, Counts: encode.NewSharedCounts(log)}, log.Everyone())
	if err != nil {
		return nil, err
	}
	networks := []Network{{name, perturbed(m.Graph()), &encoder.Encode(log.Everyone()).Inputs}}
	curve, err := m.NewCurve()
	if curve != nil {
		rows, _ := encoder.SkillRows(log.Everyone())
		networks = append(networks, Network{name + "/curve", perturbed(curve.Graph), rows})
	}
	return networks, err
}

func perturbed(graph *ops.Graph) *ops.Graph {
	for _, p := range graph.Params {
		start, noise := p.Init, ops.Normal(0.1)
		p.Init = func(rng *rand.Rand, i int) float32 { return start(rng, i) + noise(rng, i) }
	}
	return graph
}

// Cases returns a case for each of a model's networks, at its default size.
func Cases(name string) (cases []conformance.Case, err error) {
	networks, err := Networks(name, nil)
	for _, n := range networks {
		cases = append(cases, conformance.NewCase("model/"+n.Name, n.fixture))
	}
	return cases, err
}

// SettledRow lies well into the first learner's history, where few features are still zero.
const SettledRow = 30

func (n Network) fixture() *conformance.Fixture {
	const first, second, third = SettledRow, 140, 260
	return &conformance.Fixture{
		Graph: n.Graph, Inputs: n.Inputs, Capacity: ops.Capacity{Windows: 3, WindowLen: 12, Slots: 2},
		First: ops.Batch{{Start: first, Len: 12, Save: true}, {Start: second, Len: 3, Slot: 1, Save: true}},
		Second: ops.Batch{
			{Start: first + 12, Len: 5, Load: true, Save: true},
			{Start: second + 3, Len: 1, Slot: 1, Load: true},
			{Start: third, Len: 7},
		},
	}
}
