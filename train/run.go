package train

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// State is a run between two epochs.
type State struct {
	Record model.Record
	// Best is the weights of the best epoch so far, for a model fitted to the training learners.
	Best []float32
	// Members is the finished networks of the final model.
	Members [][]float32
	// Network is the one in training, or nil between two.
	Network *Network
}

// ErrGaveUp ends a run whose Job.GiveUp said so.
var ErrGaveUp = errors.New("the run is too far behind to go on")

// Run trains a network until validation stops improving, trains any further members for the number of
// epochs that was best, and tests the result once. Beside ErrGaveUp and ErrDiverged, the result holds the
// Record so far.
func Run(ctx context.Context, job Job) (*Result, error) {
	started := time.Now()
	if len(job.Split.Train) == 0 || len(job.Split.Valid) == 0 {
		return nil, errors.New("training needs both training and validation learners")
	}
	r := &run{Job: job}
	r.Record = model.Record{Model: job.Config.Model, Protocol: job.Log.Protocol, Members: job.Config.Members, Refit: job.Config.Refit == 1,
		Split: job.Split.By.String(), Layout: job.layout(), Valid: metrics.Measure(nil, nil)}
	if job.Resume != nil {
		r.State = *job.Resume
	}
	r.Record.Device = job.Backend.Name()
	m, err := r.train(ctx)
	result := &Result{Record: r.Record, Trained: m}
	if err != nil {
		return result, err
	}
	if r.trained > 0 {
		result.AnswersPerSecond = float64(r.trained) / r.training.Seconds()
	}
	if len(job.Split.Test) > 0 {
		test, err := m.Assess(job.Backend, model.Selection{Log: job.Log, Learners: job.Split.Test})
		if err != nil {
			return nil, err
		}
		result.Test, result.TestScores = &test.Evaluation, test.Scores
	}
	job.complete(m, r.Members, result.Record)
	result.Seconds = time.Since(started).Seconds()
	return result, nil
}

// complete gives a model its networks, and the account of where they came from. Validation learners count
// as fitted even with no refit, as they chose the epochs.
func (j Job) complete(m *model.Model, members [][]float32, record model.Record) {
	m.Members, m.Training, m.Split, m.Fitted = members, record, j.Split.By, j.Log.See(slices.Concat(j.Split.Train, j.Split.Valid))
}

type run struct {
	Job
	State
	trainer *trainer
	last    model.Epoch

	trained  int // answers
	training time.Duration
}

func (r *run) train(ctx context.Context) (m *model.Model, err error) {
	if r.trainer, err = newTrainer(r.Backend, r.Config, r.Log, r.Split.Train); err != nil {
		return nil, err
	}
	defer func() { r.trainer.close() }()
	if err := r.chooseEpochs(ctx); err != nil {
		return nil, err
	}
	if r.Record.Refit {
		r.trainer.close()
		refit, err := newTrainer(r.Backend, r.Config, r.Log, slices.Concat(r.Split.Train, r.Split.Valid))
		if err != nil {
			return nil, err
		}
		r.trainer = refit
	} else if len(r.Members) == 0 {
		r.Members = [][]float32{r.Best}
	}
	for len(r.Members) < r.Config.Members {
		if err := r.trainMember(ctx); err != nil {
			return nil, err
		}
	}
	t := r.trainer
	if t.model.Members = r.Members; r.SkipCurve {
		return t.model, nil
	}
	return t.model, trainCurve(ctx, r.Backend, t.model, t.encoder, t.learners)
}

func (r *run) chooseEpochs(ctx context.Context) error {
	scorer := r.trainer.model.NewScorer(r.trainer.encoder, r.Backend, r.Split.Valid)
	defer scorer.Close()
	outcomes, record := r.Log.Outcomes(r.Split.Valid), &r.Record
	for r.choosing() {
		if r.GiveUp != nil && r.GiveUp(record.Curve) {
			return ErrGaveUp
		}
		if err := r.runEpoch(ctx); err != nil {
			return err
		}
		scores, err := scorer.Score(r.Network.Average)
		if err != nil {
			return err
		}
		valid := metrics.Measure(scores, outcomes)
		r.last.ValidAUC, r.last.ValidLoss = valid.AUC, valid.LogLoss
		record.Epochs, record.Curve = record.Epochs+1, append(record.Curve, r.last)
		if record.BestEpoch == 0 || improves(valid, record.Valid) {
			record.BestEpoch, record.Valid, r.Best = record.Epochs, valid, slices.Clone(r.Network.Average)
		}
		if !r.choosing() {
			r.Network = nil
		}
		if err := r.endEpoch(0); err != nil {
			return err
		}
	}
	return nil
}

// improves goes by AUC, or by loss where the validation answers are all alike and have none.
func improves(now, best metrics.Metrics) bool {
	if now.AUC >= 0 {
		return now.AUC > best.AUC
	}
	return now.LogLoss < best.LogLoss
}

func (r *run) trainMember(ctx context.Context) error {
	for member := len(r.Members) + 1; len(r.Members) < member; {
		if err := r.runEpoch(ctx); err != nil {
			return err
		}
		if r.Network.Epochs == r.Record.BestEpoch {
			r.Members, r.Network = append(r.Members, r.Network.Average), nil
		}
		if err := r.endEpoch(member); err != nil {
			return err
		}
	}
	return nil
}

// runEpoch goes on with the network in training, or starts the next.
func (r *run) runEpoch(ctx context.Context) error {
	member := 0
	if !r.choosing() {
		member = len(r.Members) + 1
	}
	if r.Network == nil {
		r.Network = newNetwork(r.trainer.model.Graph(), uint64(member)<<32|uint64(r.Config.Seed))
	}
	done := r.epochsDone()
	loss, took, err := r.trainer.runEpoch(ctx, r.Network, func(share float64) { r.report(done+share, member, false) })
	r.trained, r.training = r.trained+r.trainer.answers, r.training+took
	none := metrics.Figure(math.NaN())
	r.last = model.Epoch{Epoch: r.Network.Epochs, Loss: metrics.Figure(loss), ValidAUC: none, ValidLoss: none}
	return err
}

func (r *run) endEpoch(member int) error {
	r.report(r.epochsDone(), member, true)
	if r.Checkpoint == nil {
		return nil
	}
	return r.Checkpoint(&r.State)
}

// choosing is true while validation may still improve.
func (r *run) choosing() bool { return r.Record.Epochs < r.stopsAt() }

func (r *run) stopsAt() int {
	return min(r.Config.Epochs, max(r.Record.BestEpoch, 1)+r.Config.Patience)
}

// memberEpochs counts the epochs that this many members take beyond those of choosing.
func (r *run) memberEpochs(members int) int {
	return max(0, members-1+r.Config.Refit) * r.Record.BestEpoch
}

func (r *run) epochsDone() float64 {
	done := r.Record.Epochs
	if len(r.Members) > 0 {
		done += r.memberEpochs(len(r.Members))
	}
	if !r.choosing() && r.Network != nil {
		done += r.Network.Epochs
	}
	return float64(done)
}

func (r *run) report(done float64, member int, ended bool) {
	if r.Progress != nil {
		r.Progress(Progress{done, float64(r.stopsAt() + r.memberEpochs(r.Config.Members)), r.last, ended, member})
	}
}
