package study

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/train"
)

// quietAtMost is how long a study goes without a line of progress.
const quietAtMost = 10 * time.Second

// Runner trains runs side by side, each with its checkpoints.
type Runner struct {
	Device device.Choice
	// Progress receives a line now and then on how the runs stand, and Notes what a user should not miss.
	Progress, Notes io.Writer
	// Watch, if set, is told how the runs stand, after every step, in place of those lines.
	Watch func(*Run, train.Progress)

	clock   clock
	mu      sync.Mutex
	printed time.Time
}

// do trains runs on one log, and gives each its result. The first error cancels the rest.
func (r *Runner) do(ctx context.Context, runs []*Run, keep func(*Run, *Result) error) error {
	if len(runs) == 0 {
		return nil
	}
	lanes, err := r.lanesFor(runs)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	var next, done atomic.Int64
	var counts *encode.SharedCounts
	if len(runs) > 1 {
		counts = encode.NewSharedCounts(runs[0].Split.Known(runs[0].data.Log))
	}
	for _, share := range shareOut(lanes, len(runs)) {
		group.Go(func() error {
			for i := next.Add(1) - 1; int(i) < len(runs); i = next.Add(1) - 1 {
				job := runs[i].job()
				job.Backend, job.Beside, job.Counts = share[0], share[1:], counts
				if err := r.train(ctx, runs[i], job, keep); err != nil {
					return fmt.Errorf("%v: %w", runs[i], err)
				}
				r.announce(runs[i], int(done.Add(1)), len(runs))
			}
			return nil
		})
	}
	return group.Wait()
}

// lanesFor makes room for the largest of the runs in every lane, and refuses at once one that cannot fit.
func (r *Runner) lanesFor(runs []*Run) (fewest []ops.Backend, err error) {
	measured := map[string]bool{}
	for _, run := range runs {
		c := run.Config
		sizes := fmt.Sprint(c.Model, c.Dim, c.Slots, c.Window, c.Batch, c.Own)
		if measured[sizes] {
			continue
		}
		measured[sizes] = true
		demand, err := run.job().Demand()
		if err != nil {
			return nil, err
		}
		lanes, err := r.Device.Lanes(demand)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", run.Label, err)
		}
		if fewest == nil || len(lanes) < len(fewest) {
			fewest = lanes
		}
	}
	return fewest, nil
}

// shareOut gives as many runs as possible a lane, and deals the rest to those runs' other networks.
func shareOut(lanes []ops.Backend, runs int) [][]ops.Backend {
	shares := make([][]ops.Backend, min(runs, len(lanes)))
	for i, lane := range lanes {
		shares[i%len(shares)] = append(shares[i%len(shares)], lane)
	}
	return shares
}

func (r *Runner) train(ctx context.Context, run *Run, job train.Job, keep func(*Run, *Result) error) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	job.Progress = func(p train.Progress) { r.report(run, p) }
	if run.pilot != nil {
		job.GiveUp = func(epochs []model.Epoch) bool { return hopeless(epochs, run.Config.Epochs, run.pilot.Result) }
	}
	job.Resume, run.resume = run.resume, nil
	if err := os.MkdirAll(run.folder, 0o755); err != nil {
		return err
	}
	elapsed := r.clock.start(job.Backend)
	trained, err := train.RunWithCheckpoints(ctx, job, run.checkpointPath())
	seconds, status := elapsed(), Finished
	switch {
	case errors.Is(err, train.ErrGaveUp):
		status = Stopped
	case errors.Is(err, train.ErrDiverged) && run.isTrial():
		status = Diverged
	case err != nil:
		if trained != nil {
			run.bestSoFar = trained.Trained
		}
		return err
	}
	result := &Result{*trained, run.Split.By.Fold, run.Config.Seed, status, r.Device.Reason, run.folder}
	result.Seconds = seconds
	if err = keep(run, result); err == nil {
		run.Result = result
	}
	return err
}

func (r *Runner) report(run *Run, p train.Progress) {
	if r.Watch != nil {
		r.Watch(run, p)
	} else if r.quiet() {
		r.printf("%v: %.1f of about %.0f epochs", run, p.Done, p.Planned)
	}
}

func (r *Runner) announce(run *Run, done, all int) {
	count := ""
	if all > 1 {
		count = fmt.Sprintf(" [%d/%d]", done, all)
	}
	if result := run.Result; r.Watch == nil {
		r.printf("%v: %s after %d epochs, validation AUC %v (protocol %s)%s", run, result.Status, result.Epochs,
			result.Valid.AUC, result.Protocol, count)
	}
}

func (r *Runner) printf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.printed = time.Now()
	if r.Progress != nil {
		fmt.Fprintf(r.Progress, format+"\n", args...)
	}
}

func (r *Runner) notef(format string, args ...any) {
	if r.Notes != nil {
		fmt.Fprintf(r.Notes, format+"\n", args...)
	}
}

func (r *Runner) quiet() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.printed.IsZero() {
		r.printed = time.Now()
	}
	return time.Since(r.printed) > quietAtMost
}
