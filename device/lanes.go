package device

import (
	"runtime"
	"slices"

	"cldkt-gpu/ops"
)

// One batch cannot fill a GPU, so this many jobs share each.
const jobsPerGPU = 8

// answersInFlight bounds the answers that jobs side by side hold encoded at once.
const answersInFlight = 16_000_000

// Lanes returns a back end for each job that should run at once on a log of this many answers.
func (c Choice) Lanes(answers int) (lanes []ops.Backend) {
	each := jobsPerGPU
	if c.Backends[0].Name() == "cpu" {
		// Each job can use every core; a few at once fill the gaps in each other's steps.
		each = 2 + runtime.GOMAXPROCS(0)/4
	}
	lanes = slices.Repeat(c.Backends, each)
	return lanes[:min(len(lanes), max(1, answersInFlight/max(answers, 1)))]
}
