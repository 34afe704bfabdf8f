package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// Spec names a model and the settings in which it departs from its defaults.
type Spec struct {
	Label, Model string
	Changes      map[string]float64
}

// ParseSpec reads a model's name with any settings of its own, as in cldkt:dim=64:slots=20. Those win
// over the shared ones.
func ParseSpec(text string, shared map[string]float64) (Spec, error) {
	label := strings.ToLower(strings.Join(strings.Fields(text), ""))
	parts := strings.Split(label, ":")
	spec := Spec{Label: label, Model: parts[0], Changes: map[string]float64{}}
	maps.Copy(spec.Changes, shared)
	for _, part := range parts[1:] {
		name, number, _ := strings.Cut(part, "=")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return spec, fmt.Errorf("%s: write a model's own settings as NAME:SETTING=NUMBER, such as cldkt:dim=64:slots=20", label)
		}
		spec.Changes[name] = value
	}
	_, err := model.Configure(spec.Model, model.Size{}, spec.Changes)
	return spec, err
}

// ParseSpecs reads a list with commas between its models.
func ParseSpecs(list string, shared map[string]float64) (specs []Spec, err error) {
	for text := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		spec, err := ParseSpec(text, shared)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(specs, func(s Spec) bool { return s.Label == spec.Label }) {
			return nil, fmt.Errorf("%s is listed twice", spec.Label)
		}
		specs = append(specs, spec)
	}
	if len(specs) == 0 {
		return nil, errors.New("name at least one model: " + strings.Join(model.Names(), ", "))
	}
	return specs, nil
}

// Entry is one model's runs, one for each fold.
type Entry struct {
	Label  string
	Config model.Config
	Runs   []*Run
}

// Enter plans a model's runs.
func (d *Data) Enter(spec Spec) (*Entry, error) {
	config, err := model.Configure(spec.Model, model.SizeOf(d.Log), spec.Changes)
	if err != nil {
		return nil, err
	}
	entry := &Entry{Label: spec.Label, Config: config}
	for _, fold := range d.Folds {
		run, err := d.newRun(spec.Label, fold, config, nil)
		if err != nil {
			return nil, err
		}
		entry.Runs = append(entry.Runs, run)
	}
	return entry, nil
}

// Done reports whether every fold has its result.
func (e *Entry) Done() bool { return len(Missing(e.Runs)) == 0 }

// Summary is a finished entry's figures over its folds.
type Summary struct {
	Test struct {
		train.Evaluation
		// Deviation is the standard deviation of the folds' AUC, which one fold does not have.
		Deviation train.Figure `json:"auc_std"`
	} `json:"test"`
	Epochs  float64 `json:"epochs"`  // the mean
	Seconds float64 `json:"seconds"` // the total
}

// Summary averages the folds.
func (e *Entry) Summary() (s Summary) {
	var tests []train.Evaluation
	for _, run := range e.Runs {
		tests = append(tests, *run.Result.Test)
		s.Epochs += float64(run.Result.Epochs)
		s.Seconds += run.Result.Seconds
	}
	s.Epochs /= float64(len(e.Runs))
	s.Test.Evaluation, s.Test.Deviation = train.MeanEvaluation(tests)
	return s
}

// AUC is the mean test AUC, with the folds' standard deviation if there are several.
func (s Summary) AUC() string {
	if !(s.Test.Deviation >= 0) {
		return s.Test.AUC.String()
	}
	return fmt.Sprintf("%v ± %v", s.Test.AUC, s.Test.Deviation)
}

// Training says whether the model had an ensemble or a refit, which lift any model's AUC.
func (e *Entry) Training() string {
	text := "one network"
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
		if run.Result != nil {
			device, _, _ := strings.Cut(run.Result.Hardware, ", because ")
			seen[device] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(seen)), "; ")
}
