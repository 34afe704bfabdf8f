// Package train runs one job: the epochs, the checkpoints and the ensemble of one model on one split.
package train

import (
	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	_ "cldkt-gpu/model/zoo" // the built-in models
	"cldkt-gpu/ops"
)

// Job is one model to train on one split.
type Job struct {
	Log *data.Log
	// Split may have no test learners, and the run then gives no test figures.
	Split   data.Split
	Config  model.Config
	Backend ops.Backend
	// Beside has a back end, of Backend's kind or Backend again, for each further network that may train at
	// the same time. The result is the same without.
	Beside []ops.Backend
	// Counts, if set, lets jobs on one log share the features that no split changes. The result is the same without.
	Counts *encode.SharedCounts
	// SkipCurve leaves out the forgetting curve, for a run whose figures alone are wanted.
	SkipCurve bool
	// Progress, if set, is called after every step and every epoch, by one goroutine at a time.
	Progress func(Progress)
	// GiveUp, if set, is asked before each further epoch of choosing, and may end the run with ErrGaveUp.
	GiveUp func(epochs []model.Epoch) bool
	// Checkpoint, if set, is called after every epoch. A job that is given such a State as Resume ends
	// with the same bits as the one that made it.
	Checkpoint func(*State) error
	Resume     *State
}

// Progress is where a run stands.
type Progress struct {
	// Done counts epochs, with the share of the current one. Planned is where the run ends if
	// validation improves no more.
	Done, Planned float64
	// Last is the latest finished epoch, and EpochEnded is true when it has just finished.
	Last       model.Epoch
	EpochEnded bool
	// Member is 0 if Last is of the network that validation watches. Otherwise it counts the networks of
	// the final model from 1, and Last has no validation figures.
	Member int
}

// Result is a finished run.
type Result struct {
	model.Record
	// AnswersPerSecond counts the time in training steps alone; Seconds is the whole run.
	AnswersPerSecond float64 `json:"answers_per_second"`
	Seconds          float64 `json:"seconds"`

	Trained *model.Model `json:"-"`
	// TestScores is the probability given to each of the test learners' answers in turn.
	TestScores []float32 `json:"-"`
}
