// Package conformance holds the one table of cases that every back end must pass, in its tests and
// in `cldkt-gpu verify`.
//
// A case is a small graph with seeded inputs and weights. [Check] plays one script of session calls
// on a back end and on an oracle, and compares all that the two let a caller see.
//
// To add an operation: declare it in package ops; write its forward pass in a file of
// ops/reference and name it in that package's switch; then add cases to cases.go. Feed it from
// builder.input, which gives each row its own table row, so that the gradient of an input shows as
// a parameter's. The reference's tests check every case by finite differences, and every back end's
// tests fail until it has the operation.
package conformance

import (
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"cldkt-gpu/ops"
)

// Tolerance is the largest error that passes, as a norm relative to the oracle's.
const Tolerance = 1e-4

// Case is one row of the table.
type Case struct {
	Name string

	// Fixture builds the case afresh.
	Fixture func() *Fixture
	// answers maps an oracle's name to its transcript, so that it runs once for all back ends.
	answers *sync.Map
}

// NewCase makes a case of any graph and batches, such as a whole model's.
func NewCase(name string, fixture func() *Fixture) Case { return Case{name, fixture, &sync.Map{}} }

// Result is the worst relative error of each kind. An error that is not a number counts as +Inf.
type Result struct {
	Logits, Loss, Gradients, State float64
	// Steps covers the change in the weights, their average and both moments.
	Steps float64
}

// Max returns the worse error of each kind.
func (r Result) Max(o Result) Result {
	return Result{max(r.Logits, o.Logits), max(r.Loss, o.Loss), max(r.Gradients, o.Gradients), max(r.State, o.State),
		max(r.Steps, o.Steps)}
}

// MarshalJSON writes an infinite error as null.
func (r Result) MarshalJSON() ([]byte, error) {
	fields := map[string]any{"logits": r.Logits, "loss": r.Loss, "gradients": r.Gradients, "state": r.State,
		"steps": r.Steps}
	for name, value := range fields {
		if value == math.Inf(1) {
			fields[name] = nil
		}
	}
	return json.Marshal(fields)
}

// Check runs a case on a back end. It fails, naming the first value at fault, if the back end
// disagrees with the oracle or gives other bits when run again. It also fails a case whose values
// are mostly zero.
func Check(c Case, backend, oracle ops.Backend) (Result, error) {
	fixture := c.Fixture()
	answer, _ := c.answers.LoadOrStore(oracle.Name(), sync.OnceValues(func() (*transcript, error) {
		want, err := play(fixture, oracle, nil)
		if err != nil {
			return nil, err
		}
		return want, requireSubstance(fixture, want)
	}))
	want, err := answer.(func() (*transcript, error))()
	if err != nil {
		return Result{}, fmt.Errorf("%s on %s: %w", c.Name, oracle.Name(), err)
	}
	result, err := check(fixture, backend, want)
	if err != nil {
		err = fmt.Errorf("%s on %s: %w", c.Name, backend.Name(), err)
	}
	return result, err
}

func check(fixture *Fixture, backend ops.Backend, want *transcript) (Result, error) {
	got, err := play(fixture, backend, want.optimiser)
	if err != nil {
		return Result{}, err
	}
	result, err := compare(fixture.Graph, got, want)
	if err != nil {
		return result, err
	}
	again, err := play(fixture, backend, want.optimiser)
	if err != nil {
		return result, err
	}
	return result, sameBits(got, again)
}
