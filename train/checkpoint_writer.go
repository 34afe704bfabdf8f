package train

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"
)

// RunWithCheckpoints is Run with a checkpoint at path after every epoch. Each is written and synced
// while the next epoch trains; if the disk is slower than that, the newest replaces one still waiting.
// However the run ends, the last finished epoch is on disk when this returns, or the error says why not.
func RunWithCheckpoints(ctx context.Context, job Job, path string) (*Result, error) {
	plan, waiting := job.plan(), make(chan *checkpoint, 1)
	writer, ctx := errgroup.WithContext(ctx)
	writer.Go(func() error {
		for c := range waiting {
			if err := c.write(path); err != nil {
				return err
			}
		}
		return nil
	})
	job.Checkpoint = func(state *State) error {
		c := &checkpoint{State: *state, plan: plan}
		select {
		case <-waiting:
		default:
		}
		waiting <- c
		return nil
	}
	result, err := Run(ctx, job)
	close(waiting)
	return result, cmp.Or(writer.Wait(), err)
}
