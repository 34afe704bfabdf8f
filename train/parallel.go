package train

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"cldkt-gpu/ops"
)

// One batch cannot fill a GPU, so this many runs share each.
const runsPerGPU = 8

// answersInFlight bounds the answers that runs side by side hold encoded at once.
const answersInFlight = 16_000_000

// SideBySide calls do for 0 to count-1, as many at once as keep the back ends busy on a log of this
// many answers. The first error cancels the rest.
func SideBySide(ctx context.Context, backends []ops.Backend, answers, count int, do func(ctx context.Context, i int, backend ops.Backend) error) error {
	perBackend := runsPerGPU
	if backends[0].Name() == "cpu" {
		// Each run can use every core; a few at once fill the gaps in each other's steps.
		perBackend = 2 + runtime.GOMAXPROCS(0)/4
	}
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for lane := range min(count, perBackend*len(backends), max(1, answersInFlight/max(answers, 1))) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, i, backends[lane%len(backends)]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Spread returns the mean and the sample standard deviation.
func Spread(figures []Figure) (mean, deviation Figure) {
	for _, f := range figures {
		mean += f / Figure(len(figures))
	}
	for _, f := range figures {
		deviation += (f - mean) * (f - mean)
	}
	return mean, Figure(math.Sqrt(float64(deviation) / float64(len(figures)-1)))
}
