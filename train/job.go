// Package train fits models to logs, and measures them.
package train

import (
	"encoding/json"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Job is one model to train on one split.
type Job struct {
	Log *data.Log
	// Split may have no test learners, and the run then gives no test figures.
	Split data.Split
	// SplitName is the split in the user's terms, such as "fold 1".
	SplitName string
	Config    model.Config
	Backend   ops.Backend
	// Progress, if set, is called after every step and every epoch.
	Progress func(Progress)
	// Checkpoint, if set, is called after every epoch. A job that is given such a State as Resume ends
	// with the same bits as the one that made it.
	Checkpoint func(*State) error
	Resume     *State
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
	// Member is 0 until validation has chosen the epochs. It then counts the networks of the final
	// model from 1, and Last has no validation figures.
	Member int
}

// Record is what a run measured. It is stored in the model's file.
type Record struct {
	Model     string        `json:"model"`
	Device    string        `json:"device"`
	Protocol  data.Protocol `json:"protocol"`
	Epochs    int           `json:"epochs"`
	BestEpoch int           `json:"best_epoch"`
	Members   int           `json:"members"`
	Refit     bool          `json:"refit"`
	// Split is the job's SplitName, and Layout a checksum of it and of the order of the log's ids.
	Split  string `json:"split,omitempty"`
	Layout string `json:"layout"`
	// Interrupted marks the best model so far of a run that did not finish.
	Interrupted bool `json:"interrupted,omitempty"`
	// Valid is that of the network that chose the epochs.
	Valid Metrics     `json:"valid"`
	Test  *Evaluation `json:"test,omitempty"`
	Curve []Epoch     `json:"curve"`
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
