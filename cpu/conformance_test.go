package cpu_test

import (
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
)

func TestEveryInstructionSetAgreesWithTheReference(t *testing.T) {
	oracle, backends := reference.New(), cpu.Variants(3)
	if testing.Short() {
		// The reference is too slow under an emulator, so plain Go, which the full test checks, stands in.
		oracle, backends = backends[len(backends)-1], backends[:len(backends)-1]
	}
	for _, c := range conformance.Cases() {
		for _, backend := range backends {
			t.Run(c.Name+"/"+backend.InstructionSet(), func(t *testing.T) {
				if _, err := conformance.Check(c, backend, oracle); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
