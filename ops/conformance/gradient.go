package conformance

import (
	"cmp"
	"fmt"

	"cldkt-gpu/ops"
)

// draws is how many sets of weights CheckGradient may try. Of a large batch's million ReLUs, one lies within rounding
// of its kink in about one draw of four, and two sound back ends then differ. A faulty one differs in every draw.
const draws = 8

// CheckGradient is the part of Check that suits a batch of any size. It compares each parameter's gradient on the
// fixture's first batch, and returns the worst relative error.
func CheckGradient(f *Fixture, backend, oracle ops.Backend) (worst float64, fault error) {
	for seed := range uint64(draws) {
		weights := f.Graph.InitialWeights(seed)
		got, err := playGradient(f, backend, weights)
		want, oracleErr := playGradient(f, oracle, weights)
		if err := cmp.Or(err, oracleErr, requireSubstance(f, want)); err != nil {
			return 0, err
		}
		var result Result
		if result, fault = compare(f.Graph, got, want); fault == nil {
			return result.Gradients, nil
		}
	}
	return 0, fmt.Errorf("%s disagrees with %s on %d sets of weights: %w", backend.Name(), oracle.Name(), draws, fault)
}

func playGradient(f *Fixture, backend ops.Backend, weights []float32) (*transcript, error) {
	p := &player{Fixture: f}
	p.within(backend, true, func() {
		p.write(ops.Weights, weights)
		p.differentiate("of the batch", f.First, 1)
	})
	return &p.transcript, p.err
}
