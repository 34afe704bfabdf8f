package cpu_test

import (
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/internal/conformance"
	"cldkt-gpu/internal/reference"
)

func TestEveryInstructionSetAgreesWithTheReference(t *testing.T) {
	oracle := reference.New()
	for _, c := range conformance.Cases() {
		for _, backend := range cpu.Variants(3) {
			t.Run(c.Name+"/"+backend.InstructionSet(), func(t *testing.T) {
				if _, err := conformance.Check(c, backend, oracle); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
