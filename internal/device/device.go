// Package device chooses what to run on.
package device

import (
	"fmt"

	"cldkt-gpu/cpu"
	"cldkt-gpu/ops"
)

// Choice is the back ends to use, and one line that says which and why.
type Choice struct {
	Backends []ops.Backend
	Reason   string
}

// Choose resolves auto, cpu or cuda[:N].
func Choose(spec string, threads int) (Choice, error) {
	if spec != "auto" && spec != "cpu" {
		return Choice{}, fmt.Errorf("this build cannot run on %q", spec)
	}
	backend := cpu.Variants(threads)[0]
	return Choice{[]ops.Backend{backend}, fmt.Sprintf("cpu (%s, %d threads)", backend.InstructionSet(), backend.Threads())}, nil
}
