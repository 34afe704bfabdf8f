package study

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cldkt-gpu/ops"
	"cldkt-gpu/train"
)

// quietAtMost is how long a study goes without a line of progress.
const quietAtMost = 10 * time.Second

// Study does runs on some back ends, and keeps their results in a folder.
type Study struct {
	Folder   string
	Backends []ops.Backend
	// Hardware describes the back ends, and is stored with each result.
	Hardware string
	// Redo ignores the results that the folder holds.
	Redo bool
	// Progress receives a line for each finished run.
	Progress io.Writer

	clock   clock
	mu      sync.Mutex
	printed time.Time
}

// Complete gives every run a result: the stored one, or else by training. The runs are on one log.
func (s *Study) Complete(ctx context.Context, runs []*Run) error {
	wanted := len(Missing(runs))
	if !s.Redo {
		s.Load(runs)
	}
	missing := Missing(runs)
	if found := wanted - len(missing); found > 0 {
		s.printf("%d of %d runs are already in %s", found, wanted, s.Folder)
	}
	if len(missing) == 0 {
		return nil
	}
	if err := os.MkdirAll(s.Folder, 0o755); err != nil {
		return err
	}
	// A shard that needs a pilot and does not find it trains it too, so no shard waits for another.
	if i := slices.IndexFunc(missing, func(r *Run) bool { return r.pilot != nil }); i >= 0 {
		if err := s.Complete(ctx, []*Run{missing[i].pilot}); err != nil {
			return err
		}
	}
	return s.trainAll(ctx, Missing(runs))
}

func (s *Study) trainAll(ctx context.Context, runs []*Run) error {
	var distinct []*Run
	alike := map[string][]*Run{}
	for _, run := range runs {
		if alike[run.key] = append(alike[run.key], run); len(alike[run.key]) == 1 {
			distinct = append(distinct, run)
		}
	}
	if len(distinct) == 0 {
		return nil
	}
	var done atomic.Int64
	return train.SideBySide(ctx, s.Backends, runs[0].log.Len(), len(distinct), func(ctx context.Context, i int, backend ops.Backend) error {
		run := distinct[i]
		result, err := s.train(ctx, run, backend)
		if err == nil {
			err = s.save(run, result)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", run, err)
		}
		for _, same := range alike[run.key] {
			same.Result = result
		}
		count := ""
		if len(distinct) > 1 {
			count = fmt.Sprintf(" [%d/%d]", done.Add(1), len(distinct))
		}
		s.printf("%v: %s after %d epochs, validation AUC %v (protocol %s)%s", run, result.Status, result.Epochs, result.Valid.AUC, run.log.Protocol, count)
		return nil
	})
}

var errHopeless = errors.New("the trial is far behind")

func (s *Study) train(ctx context.Context, run *Run, backend ops.Backend) (*Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var curve []train.Epoch
	onProgress := func(p train.Progress) {
		if s.quiet() {
			s.printf("%v: %.1f of about %.0f epochs", run, p.Done, p.Planned)
		}
		if p.EpochEnded && run.isTrial() {
			if curve = append(curve, p.Last); run.pilot != nil && hopeless(curve, run.Config.Epochs, run.pilot.Result) {
				stop(errHopeless)
			}
		}
	}
	elapsed := s.clock.start(backend)
	trained, err := train.Run(ctx, train.Job{Log: run.log, Split: run.Fold.Split, Config: run.Config, Backend: backend, Progress: onProgress})
	seconds := elapsed()

	result := &Result{Status: Finished, Hardware: s.Hardware}
	switch {
	case err == nil:
		result.Result = *trained
	case errors.Is(context.Cause(ctx), errHopeless):
		result.Status, result.Record = Stopped, unfinished(run, backend, curve)
	case errors.Is(err, train.ErrDiverged) && run.isTrial():
		result.Status, result.Record = Diverged, unfinished(run, backend, curve)
	default:
		return nil, err
	}
	result.Seconds = seconds
	return result, nil
}

func unfinished(run *Run, backend ops.Backend, curve []train.Epoch) train.Record {
	record := train.Record{Model: run.Config.Model, Device: backend.Name(), Protocol: run.log.Protocol, Epochs: len(curve), Curve: curve,
		Valid: train.Measure(nil, nil)}
	for _, epoch := range curve {
		if record.BestEpoch == 0 || epoch.ValidAUC > record.Valid.AUC {
			record.BestEpoch, record.Valid.AUC, record.Valid.LogLoss = epoch.Epoch, epoch.ValidAUC, epoch.ValidLoss
		}
	}
	return record
}

func (s *Study) printf(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.printed = time.Now()
	if s.Progress != nil {
		fmt.Fprintf(s.Progress, format+"\n", args...)
	}
}

func (s *Study) quiet() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.printed.IsZero() {
		s.printed = time.Now()
	}
	return time.Since(s.printed) > quietAtMost
}
