package study

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cldkt-gpu/assess"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Entry is one model's runs: one for each fold, and then the same for each further seed.
type Entry struct {
	Label string
	// Config is the first run's, and zero for predictions that were made elsewhere.
	Config model.Config
	Runs   []*Run
	Seeds  int
	// Ahead is nil until MeasureAhead.
	Ahead *assess.Ahead
	// sweeps has, for each fold, the search that chooses its settings, if there is one.
	sweeps []*Sweep
}

// Enter plans a model's runs, under so many seeds from its own on.
func (d *Data) Enter(spec Spec, seeds int) (*Entry, error) {
	config, err := d.configure(spec.Model, spec.Changes)
	if err != nil {
		return nil, err
	}
	entry := &Entry{Label: spec.Label, Config: config, Seeds: seeds}
	for range seeds {
		label := spec.Label
		if seeds > 1 {
			label += fmt.Sprint(" seed ", config.Seed)
		}
		if err := config.Validate(); err != nil {
			return nil, err
		}
		for _, split := range d.Splits {
			entry.Runs = append(entry.Runs, &Run{Label: label, Split: split, Config: config, data: d})
		}
		config.Seed++
	}
	return entry, nil
}

func (e *Entry) outside() bool { return e.Config.Model == "" }

// Done reports whether every fold has its result.
func (e *Entry) Done() bool { return len(Missing(e.Runs)) == 0 }

// Summary is a finished entry's figures over its folds.
type Summary struct {
	Test    metrics.Mean `json:"test"`
	Epochs  float64      `json:"epochs"`  // the mean
	Seconds float64      `json:"seconds"` // the total
	Folds   []*Result    `json:"folds"`
}

// Summary averages the runs.
func (e *Entry) Summary() (s Summary) {
	for _, run := range e.Runs {
		s.Folds = append(s.Folds, run.Result)
		s.Epochs += float64(run.Result.Epochs)
		s.Seconds += run.Result.Seconds
	}
	s.Epochs /= float64(len(e.Runs))
	s.Test = e.Contestant().Mean()
	return s
}

// Contestant is a finished entry's tests.
func (e *Entry) Contestant() assess.Contestant {
	c := assess.Contestant{Name: e.Label, Seeds: e.Seeds}
	for _, run := range e.Runs {
		c.Tests = append(c.Tests, assess.Test{
			Selection: run.data.Tested(run.Split), Scores: run.Result.TestScores, Figures: *run.Result.Test,
		})
	}
	return c
}

// The Training of predictions that were made elsewhere, and of a model with no ensemble and no refit.
const Outside, OneNetwork = "outside", "one network"

// Training says whether the model had an ensemble or a refit, which lift any model's AUC.
func (e *Entry) Training() string {
	if e.outside() {
		return Outside
	}
	text := OneNetwork
	if e.Config.Members > 1 {
		text = fmt.Sprintf("ensemble of %d", e.Config.Members)
	}
	if e.Config.Refit > 0 {
		text += " + refit"
	}
	return text
}

// Hardware lists the devices that the finished runs were trained on, without why they were chosen.
func Hardware(runs []*Run) string {
	seen := map[string]bool{}
	for _, run := range runs {
		if run.Result != nil && run.Result.Hardware != "" {
			device, _, _ := strings.Cut(run.Result.Hardware, ", because ")
			seen[device] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(seen)), "; ")
}
