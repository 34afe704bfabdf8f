package zoo_test

import (
	"errors"
	"slices"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/model"
	"cldkt-gpu/model/wholegraph"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
)

func TestEveryModelsWholeGraphAgreesWithTheReference(t *testing.T) {
	for _, name := range model.Names() {
		t.Run(name, func(t *testing.T) {
			cases, err := wholegraph.Cases(name)
			if err != nil {
				t.Fatal(err)
			}
			for _, whole := range cases {
				for _, backend := range cpu.Variants(2) {
					if _, err := conformance.Check(whole, backend, reference.New()); err != nil {
						t.Error(backend.InstructionSet(), err)
					}
				}
			}
		})
	}
}

// A check of the whole graph would be blind to a part that no gradient reaches.
func TestEveryParameterOfTheDefaultModelGetsAGradientInItsCases(t *testing.T) {
	cases, err := wholegraph.Cases(model.Default)
	if err != nil {
		t.Fatal(err)
	}
	for _, whole := range cases {
		f := whole.Fixture()
		f.Capacity.Training = true
		session, err := cpu.New(1).Open(f.Graph, f.Inputs, f.Capacity)
		if err != nil {
			t.Fatal(err)
		}
		gradient := make([]float32, f.Graph.Size)
		err = errors.Join(session.Write(ops.Weights, f.Graph.InitialWeights(1)),
			session.Differentiate(f.First, ops.Update{Number: 1, LossScale: 1}),
			session.Read(ops.Gradients, gradient), session.Close())
		for _, p := range f.Graph.Params {
			if err != nil || !slices.ContainsFunc(p.Of(gradient), func(g float32) bool { return g != 0 }) {
				t.Errorf("%s: %s has no gradient (%v)", whole.Name, p.Name, err)
			}
		}
	}
}
