package conformance

import (
	"cmp"
	"fmt"

	"cldkt-gpu/ops"
)

// Of a large batch's million ReLUs, one may lie within rounding of its kink, and two sound back ends then differ by
// up to kinkError. That happens on one set of weights in four at most, so CheckGradient tries so many draws.
const kinkError, draws = 0.02, 6

// CheckGradient is the part of Check that suits a batch of any size. It compares each parameter's gradient on the
// fixture's first batch, and returns the worst relative error.
func CheckGradient(f *Fixture, backend, oracle ops.Backend) (worst float64, fault error) {
	for seed := range uint64(draws) {
		weights := f.Graph.InitialWeights(seed)
		got, err := playGradient(f, backend, weights)
		again, againErr := playGradient(f, backend, weights)
		want, oracleErr := playGradient(f, oracle, weights)
		if err := cmp.Or(err, againErr, oracleErr, requireSubstance(f, want), sameBits(got, again)); err != nil {
			return 0, err
		}
		var result Result
		result, fault = compare(f.Graph, got, want)
		if fault == nil {
			return result.Gradients, nil
		}
		// A kink leaves the forward pass as it is.
		if result.Gradients > kinkError || max(result.Loss, result.State) > Tolerance {
			break
		}
	}
	return 0, fmt.Errorf("%s disagrees with %s: %w", backend.Name(), oracle.Name(), fault)
}

func playGradient(f *Fixture, backend ops.Backend, weights []float32) (*transcript, error) {
	p := &player{Fixture: f}
	p.within(backend, true, func() {
		p.write(ops.Weights, weights)
		p.differentiate("of the batch", f.First, 1)
	})
	return &p.transcript, p.err
}
