package study

import (
	"cldkt-gpu/assess"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Row is one line of a comparison's table.
type Row struct {
	assess.Place
	Training string       `json:"training"`
	Config   model.Config `json:"config,omitzero"`
	Summary
	// Tuned has each fold's search, if there was one.
	Tuned []Tuning      `json:"tuned,omitempty"`
	Ahead *assess.Ahead `json:"ahead,omitempty"`
}

// Tuning is how many trials a model had on one fold, and the settings that won.
type Tuning struct {
	Trials   int                `json:"trials"`
	Settings map[string]float64 `json:"settings"`
}

// Rank gives a finished comparison's rows, the best first, and says in a sentence what they show.
func (c Comparison) Rank() (rows []Row, verdict string) {
	for _, entry := range c {
		for _, run := range entry.Runs {
			if run.data.SkipFirst || entry.outside() {
				run.measure(c[0].Config.Refit)
			}
		}
	}
	ranking := assess.Rank(c.Contestants())
	for _, place := range ranking {
		entry := c[place.Contestant]
		row := Row{Place: place, Training: entry.Training(), Config: entry.Config, Summary: entry.Summary(),
			Ahead: entry.Ahead}
		for _, sweep := range entry.sweeps {
			won := Tuning{len(sweep.Trials), map[string]float64{}}
			for _, name := range sweep.Varied {
				won.Settings[name] = sweep.Ranked()[0].Settings[name]
			}
			row.Tuned = append(row.Tuned, won)
		}
		rows = append(rows, row)
	}
	return rows, ranking.Verdict()
}

// Contestants has a finished comparison's tests.
func (c Comparison) Contestants() (contestants []assess.Contestant) {
	for _, entry := range c {
		contestants = append(contestants, entry.Contestant())
	}
	return contestants
}

// measure works out a run's figures from its scores. Predictions made elsewhere are taken to have had this refit.
func (r *Run) measure(refit int) {
	job := train.Job{Split: r.Split, Config: r.Config}
	if r.Config.Model == "" {
		job.Config.Refit = refit
	}
	past, known := r.Split.Known(r.data.Log), make([]bool, len(r.data.Log.Items))
	for _, row := range past.RowsOf(job.FinalLearners()) {
		if item := past.ItemOf(row); item >= 0 {
			known[item] = true
		}
	}
	r.Result.Test = new(r.data.Tested(r.Split).Measure(r.Result.TestScores, known).Evaluation)
}
