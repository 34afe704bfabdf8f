package model

import (
	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/metrics"
)

// Epoch is how one pass over the training learners went.
type Epoch struct {
	Epoch     int            `json:"epoch"`
	Loss      metrics.Figure `json:"loss"`
	ValidAUC  metrics.Figure `json:"valid_auc"`
	ValidLoss metrics.Figure `json:"valid_loss"`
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
	// Split names the split, and Layout is a checksum of it and of the order of the log's ids.
	Split  string `json:"split,omitempty"`
	Layout string `json:"layout"`
	// Interrupted marks the best model so far of a run that did not finish.
	Interrupted bool `json:"interrupted,omitempty"`
	// Valid is that of the network that chose the epochs.
	Valid metrics.Metrics     `json:"valid"`
	Test  *metrics.Evaluation `json:"test,omitempty"`
	// Curve has that network's epochs.
	Curve []Epoch `json:"curve"`
}

// InterruptedNote is what to tell the user of a model whose Record is Interrupted.
func InterruptedNote() string {
	return option.Sprintf("the model's training was interrupted, so it is only the best epoch so far of one network; " +
		"train {Resume} finishes it")
}
