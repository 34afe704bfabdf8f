//go:build gpu

package gpu

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
)

// tangle is a graph in which any node may read any earlier ones.
func tangle(rng *rand.Rand) *ops.Graph {
	const width = 5
	g := &ops.Graph{}
	param := func(rows, cols int) *ops.Param {
		return g.Param(fmt.Sprint(len(g.Params)), rows, cols, ops.Normal(0.3))
	}
	linear := func(cols int, activation ops.Activation, in ...*ops.Node) *ops.Node {
		return g.Linear(ops.Linear{Weight: param(ops.TotalWidth(in), cols), Bias: param(1, cols),
			Activation: activation}, in...)
	}
	table := g.Table("table", 8, width, ops.Normal(1))
	nodes := []*ops.Node{g.Features(0, width), g.Gather(table, 1), g.Gather(table, 2)}
	for range 30 {
		// Recent nodes are likelier, so that most of the graph reaches the logit.
		a, b := nodes[len(nodes)-1], nodes[rng.IntN(len(nodes)-1)]
		if rng.IntN(3) == 0 {
			a, b = b, a
		}
		nodes = append(nodes, []func() *ops.Node{
			func() *ops.Node { return g.Add(a, b) },
			func() *ops.Node { return g.Mul(a, g.Softmax(b)) },
			func() *ops.Node { return g.Mul(a, linear(1, ops.Sigmoid, g.Dot(a, b))) },
			func() *ops.Node { return g.Dropout(a, 0.1) },
			func() *ops.Node { return linear(width, ops.Tanh, a, b) },
			func() *ops.Node { return linear(width, ops.Identity, a) },
		}[rng.IntN(6)]())
	}
	linear(1, ops.Identity, nodes[len(nodes)-ops.MaxLinearInputs:]...)
	return g
}

func TestFusionKeepsTheResultsOfAnyGraph(t *testing.T) {
	backend := sanitized(t)
	for seed := range uint64(8) {
		c := conformance.NewCase(fmt.Sprint("tangle ", seed), func() *conformance.Fixture {
			f := conformance.Quick().Fixture()
			f.Graph = tangle(rand.New(rand.NewPCG(seed, 0)))
			return f
		})
		_, err := conformance.Check(c, backend, reference.New())
		must(t, err)
	}
}
