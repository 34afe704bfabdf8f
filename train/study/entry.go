package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Spec names a model and the settings in which it departs from its defaults.
type Spec struct {
	Label, Model string
	Changes      map[string]float64
}

// ParseSpec reads a model's name with any settings of its own, as in cldkt:dim=64:slots=20. Those win
// over the shared ones.
func ParseSpec(text string, shared map[string]float64) (Spec, error) {
	parts := strings.Split(strings.Join(strings.Fields(text), ""), ":")
	d, err := model.Lookup(parts[0])
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Label: d.Name, Model: d.Name, Changes: map[string]float64{}}
	maps.Copy(spec.Changes, shared)
	for _, part := range parts[1:] {
		spec.Label += ":" + strings.ToLower(part)
		name, number, _ := strings.Cut(strings.ToLower(part), "=")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return spec, fmt.Errorf("%s: write a model's own settings as NAME:SETTING=NUMBER, such as cldkt:dim=64:slots=20", spec.Label)
		}
		spec.Changes[name] = value
	}
	_, err = model.Configure(spec.Model, model.Size{}, spec.Changes)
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
	for _, split := range d.Splits {
		entry.Runs = append(entry.Runs, &Run{Label: spec.Label, Split: split, Config: config, data: d})
	}
	return entry, nil
}

// Done reports whether every fold has its result.
func (e *Entry) Done() bool { return len(Missing(e.Runs)) == 0 }

// Summary is a finished entry's figures over its folds.
type Summary struct {
	Test    metrics.Mean `json:"test"`
	Epochs  float64      `json:"epochs"`  // the mean
	Seconds float64      `json:"seconds"` // the total
	Folds   []*Result    `json:"folds"`
}

// Summary averages the folds.
func (e *Entry) Summary() (s Summary) {
	var tests []metrics.Evaluation
	for _, run := range e.Runs {
		tests, s.Folds = append(tests, *run.Result.Test), append(s.Folds, run.Result)
		s.Epochs += float64(run.Result.Epochs)
		s.Seconds += run.Result.Seconds
	}
	s.Epochs /= float64(len(e.Runs))
	s.Test = metrics.MeanOf(tests)
	return s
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
