package train

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// ErrGaveUp ends a run whose Job.GiveUp said so.
var ErrGaveUp = errors.New("the run is too far behind to go on")

// grace is how long a run that is told to stop waits for its steps, as a large one can take minutes.
const grace = 500 * time.Millisecond

// Run trains a network until validation stops improving, trains the members for the number of epochs that
// was best, and tests the result once.
//
// Beside an error, the result holds the Record so far. If the context ended, and an epoch was done, it also
// holds the best epoch as an interrupted model.
func Run(ctx context.Context, job Job) (*Result, error) {
	started := time.Now()
	if len(job.Split.Train) == 0 || len(job.Split.Valid) == 0 {
		return nil, errors.New("training needs both training and validation learners")
	}
	test := model.Tested(job.Log, job.Split)
	test.Counts = job.Counts
	r := newRun(job)
	var finished *Result
	done := make(chan error, 1)
	go func() {
		var err error
		finished, err = r.trainAndTest(ctx, test)
		done <- err
	}()
	late, stop := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, stop) })()
	defer stop()
	var err error
	select {
	case err = <-done:
	case <-late.Done():
		err = ctx.Err()
	}
	if err != nil {
		return r.abandon(errors.Is(err, context.Canceled)), err
	}
	finished.Seconds = time.Since(started).Seconds()
	return finished, nil
}

// run is a job under way. Its networks train side by side, and meet only in the State.
type run struct {
	Job
	lanes chan ops.Backend
	// The chooser trains on the first set, and the members on the second.
	choosing, final func() (*trainingSet, error)

	mu      sync.Mutex
	changed *sync.Cond // when an epoch ends, or the run fails
	State
	meter
	chosen    *model.Model // what Best belongs to, once it is fitted
	abandoned bool

	curve        *model.Curve
	curveNetwork *Network
}

// newRun keeps only as much of the log as training may read.
func newRun(job Job) *run {
	job.Log = job.Split.Known(job.Log)
	r := &run{Job: job, lanes: make(chan ops.Backend, 1+len(job.Beside))}
	for _, backend := range append([]ops.Backend{job.Backend}, job.Beside...) {
		r.lanes <- backend
	}
	r.changed = sync.NewCond(&r.mu)
	r.Record = model.Record{Model: job.Config.Model, Protocol: job.Log.Protocol, Members: job.Config.Members,
		Refit: job.Config.Refit != model.NoRefit,
		Split: job.Split.By.String(), Layout: job.Identity().Layout, Valid: metrics.Measure(nil, nil)}
	r.Networks = make([]*Network, 1+job.Config.Members)
	if job.Resume != nil {
		r.State = job.Resume.snapshot()
	}
	r.Record.Device, r.underWay = job.Backend.Name(), make([]float64, len(r.Networks))

	setOf := func(known, learners []int32) func() (*trainingSet, error) {
		return sync.OnceValues(func() (*trainingSet, error) { return job.newTrainingSet(known, learners) })
	}
	r.final = setOf(job.FinalLearners(), job.FinalLearners())
	switch job.Config.Refit {
	case model.NoRefit:
		r.choosing = r.final
	case model.RefitAfresh:
		r.choosing = setOf(job.Split.Train, job.Split.Train)
	case model.RefitOnward:
		// The chooser needs the members' shape. Only the validation learners' ids go into that, and no outcome.
		r.choosing = setOf(job.FinalLearners(), job.Split.Train)
	}
	return r
}

// FinalLearners are those whose answers the finished model is trained on.
func (j Job) FinalLearners() []int32 {
	if j.Config.Refit == model.NoRefit {
		return j.Split.Train
	}
	return slices.Concat(j.Split.Train, j.Split.Valid)
}

func (r *run) trainAndTest(ctx context.Context, tested model.Selection) (*Result, error) {
	if err := r.trainAll(ctx); err != nil {
		return nil, err
	}
	final, _ := r.final() // the members have had it
	var members [][]float32
	for _, n := range r.Networks[1:] {
		members = append(members, n.Average)
	}
	m := r.complete(*final.Model, members, r.Record)
	m.Curve = r.curve
	if r.curveNetwork != nil {
		m.Curve.Weights = r.curveNetwork.Average
	}
	result := &Result{Record: r.Record, AnswersPerSecond: r.answersPerSecond(), Trained: m}
	if len(r.Split.Test) > 0 {
		test, err := m.Assess(r.Backend, tested)
		if err != nil {
			return nil, err
		}
		result.Test, result.TestScores = &test.Evaluation, test.Scores
	}
	m.Training = result.Record
	return result, nil
}

// trainAll gives each phase the next free lane.
func (r *run) trainAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, func() { r.locked(r.changed.Broadcast) })()
	for _, p := range r.phases() {
		lane := <-r.lanes
		group.Go(func() error {
			defer func() { r.lanes <- lane }()
			if err := ctx.Err(); err != nil {
				return err
			}
			return r.train(ctx, lane, p)
		})
	}
	return group.Wait()
}

func (r *run) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

// abandon ends the run's reports and checkpoints, whatever is still computing.
func (r *run) abandon(keepBest bool) *Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.abandoned = true
	result := &Result{Record: r.Record}
	if keepBest && r.chosen != nil && len(r.Best) > 0 {
		result.Members, result.Refit, result.Interrupted = 1, false, true
		result.Trained = r.complete(*r.chosen, [][]float32{r.Best}, result.Record)
	}
	return result
}

// complete gives a model its networks, and the account of where they came from. Validation learners count
// as fitted even with no refit, as they chose the epochs.
func (j Job) complete(m model.Model, members [][]float32, record model.Record) *model.Model {
	m.Members = members
	m.Training = record
	m.Split = j.Split.By
	m.Fitted = j.Log.See(slices.Concat(j.Split.Train, j.Split.Valid))
	return &m
}
