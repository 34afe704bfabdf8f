package zoo_test

import (
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/model"
	"cldkt-gpu/model/wholegraph"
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
