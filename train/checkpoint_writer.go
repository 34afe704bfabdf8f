package train

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// checkpointPause is the least time between checkpoints. A card's epochs can be shorter than writing one.
const checkpointPause = time.Second

// RunWithCheckpoints is Run with a checkpoint at path after each epoch. It is written and synced while the
// next epoch trains; if epochs end faster than that, the newest replaces one still waiting. However the
// run ends, the last finished epoch is on disk when this returns, or the error says why not.
func RunWithCheckpoints(ctx context.Context, job Job, path string) (*Result, error) {
	identity, waiting := job.Identity(), make(chan *Checkpoint, 1)
	ended := make(chan struct{})
	writer, ctx := errgroup.WithContext(ctx)
	writer.Go(func() error {
		for c := range waiting {
			if err := c.write(path); err != nil {
				return err
			}
			select {
			case <-time.After(checkpointPause):
			case <-ended:
			}
		}
		return nil
	})
	job.Checkpoint = func(state *State) error {
		c := &Checkpoint{State: *state, Identity: identity}
		select {
		case <-waiting:
		default:
		}
		waiting <- c
		return nil
	}
	result, err := Run(ctx, job)
	close(waiting)
	close(ended)
	return result, cmp.Or(writer.Wait(), err)
}
