// Package train fits models to logs, and measures them.
package train

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Job is one model to train on one split.
type Job struct {
	Log *data.Log
	// Split may have no test learners, and the run then gives no test figures.
	Split   data.Split
	Config  model.Config
	Backend ops.Backend
	// Progress, if set, is called after every step and every epoch.
	Progress func(Progress)
}

// Epoch is one point of the training curves.
type Epoch struct {
	Epoch     int    `json:"epoch"`
	Loss      Figure `json:"loss"`
	ValidAUC  Figure `json:"valid_auc"`
	ValidLoss Figure `json:"valid_loss"`
}

// Progress is where a run stands.
type Progress struct {
	// Done counts epochs, with the share of the current one. Planned is where the run ends if
	// validation improves no more.
	Done, Planned float64
	// Last is the latest finished epoch, and EpochEnded is true when it has just finished.
	Last       Epoch
	EpochEnded bool
}

// Record is what a run measured. It is stored in the model's file.
type Record struct {
	Model     string        `json:"model"`
	Device    string        `json:"device"`
	Protocol  data.Protocol `json:"protocol"`
	Epochs    int           `json:"epochs"`
	BestEpoch int           `json:"best_epoch"`
	Valid     Metrics       `json:"valid"`
	Test      *Evaluation   `json:"test,omitempty"`
	Curve     []Epoch       `json:"curve"`
}

// Result is a finished run.
type Result struct {
	Record
	// AnswersPerSecond counts the time in training steps alone; Seconds is the whole run.
	AnswersPerSecond float64 `json:"answers_per_second"`
	Seconds          float64 `json:"seconds"`

	Trained *model.Model `json:"-"`
	// TestScores is the probability given to each of the test learners' answers in turn.
	TestScores []float32 `json:"-"`
}

// RecordOf returns the record stored with a trained model.
func RecordOf(m *model.Model) (record Record, err error) {
	return record, json.Unmarshal(m.Training, &record)
}

// Run trains until validation stops improving, keeps the best epoch's weights, and tests them once.
func Run(ctx context.Context, job Job) (*Result, error) {
	started := time.Now()
	if len(job.Split.Train) == 0 || len(job.Split.Valid) == 0 {
		return nil, errors.New("training needs both training and validation learners")
	}
	m, err := model.New(job.Config, job.Log, job.Split.Train)
	if err != nil {
		return nil, err
	}
	r := &run{Job: job, model: m, record: Record{Model: job.Config.Model, Device: job.Backend.Name(), Protocol: job.Log.Protocol}}
	if r.inputs, err = m.Fit(job.Log, job.Split.Train); err != nil {
		return nil, err
	}
	if err := r.selectEpoch(ctx); err != nil {
		return nil, err
	}
	result := &Result{Trained: m, AnswersPerSecond: float64(r.trained) / r.training.Seconds()}
	if len(job.Split.Test) > 0 {
		if result.TestScores, err = r.test(); err != nil {
			return nil, err
		}
	}
	result.Record, result.Seconds = r.record, time.Since(started).Seconds()
	m.Training, err = json.Marshal(r.record)
	return result, err
}

type run struct {
	Job
	model  *model.Model
	inputs *ops.Inputs
	record Record

	trained  int // answers
	training time.Duration
}

func (r *run) selectEpoch(ctx context.Context) error {
	net, err := newNetwork(r.Backend, r.model, r.inputs, newSchedule(r.model, r.Log, r.Split.Train), uint64(r.Config.Seed))
	if err != nil {
		return err
	}
	defer net.session.Close()
	scorer, err := r.model.NewScorer(r.Backend, r.Log, r.inputs, r.Split.Valid)
	if err != nil {
		return err
	}
	defer scorer.Close()

	outcomes, record := Outcomes(r.Log, r.Split.Valid), &r.record
	for record.Epochs < r.planned() {
		started := time.Now()
		loss, err := net.runEpoch(ctx, record.Epochs+1, func(done float64) { r.report(done, false) })
		if err != nil {
			return err
		}
		r.trained, r.training = r.trained+net.schedule.answers, r.training+time.Since(started)
		scores, err := scorer.Score(net.average)
		if err != nil {
			return err
		}
		valid := Measure(scores, outcomes)
		record.Epochs++
		record.Curve = append(record.Curve, Epoch{record.Epochs, Figure(loss), valid.AUC, valid.LogLoss})
		if record.BestEpoch == 0 || improves(valid, record.Valid) {
			record.BestEpoch, record.Valid = record.Epochs, valid
			r.model.Members = [][]float32{slices.Clone(net.average)}
		}
		r.report(0, true)
	}
	return nil
}

// improves goes by AUC, or by loss where the validation answers are all alike and have none.
func improves(now, best Metrics) bool {
	if now.AUC >= 0 {
		return now.AUC > best.AUC
	}
	return now.LogLoss < best.LogLoss
}

func (r *run) planned() int {
	return min(r.Config.Epochs, max(r.record.BestEpoch, 1)+r.Config.Patience)
}

func (r *run) report(share float64, ended bool) {
	if r.Progress == nil {
		return
	}
	progress := Progress{Done: float64(r.record.Epochs) + share, Planned: float64(r.planned()), EpochEnded: ended}
	if r.record.Epochs > 0 {
		progress.Last = r.record.Curve[r.record.Epochs-1]
	}
	r.Progress(progress)
}

func (r *run) test() ([]float32, error) {
	scorer, err := r.model.NewScorer(r.Backend, r.Log, r.inputs, r.Split.Test)
	if err != nil {
		return nil, err
	}
	defer scorer.Close()
	scores, err := scorer.Score(r.model.Members...)
	if err == nil {
		evaluation, _ := Evaluate(r.Log, r.Split.Test, scores)
		r.record.Test = &evaluation
	}
	return scores, err
}
