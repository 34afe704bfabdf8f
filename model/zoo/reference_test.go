package zoo_test

import (
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/model"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
	"cldkt-gpu/train/traintest"
)

func TestEveryModelsWholeGraphAgreesWithTheReference(t *testing.T) {
	for _, name := range model.Names() {
		t.Run(name, func(t *testing.T) {
			for _, whole := range traintest.Whole(t, name) {
				for _, backend := range cpu.Variants(2) {
					if _, err := conformance.Check(whole, backend, reference.New()); err != nil {
						t.Error(backend.InstructionSet(), err)
					}
				}
			}
		})
	}
}
