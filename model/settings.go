package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/ops"
)

// Setting is a number that users may set by name.
type Setting struct {
	Name, Usage string
	Min, Max    float64
	// Whole says that it takes only whole numbers.
	Whole bool

	// field gives an *int or a *float64. It is nil for a setting of a model's own.
	field func(*Config) any
	// ofGraph marks one that a model has only if its graph changes with it.
	ofGraph bool
}

func whole(name, usage string, least, most float64, field func(*Config) *int) Setting {
	return Setting{name, usage, least, most, true, func(c *Config) any { return field(c) }, false}
}

func number(name, usage string, least, most float64, field func(*Config) *float64) Setting {
	return Setting{name, usage, least, most, false, func(c *Config) any { return field(c) }, false}
}

func ofGraph(s Setting) Setting {
	s.ofGraph = true
	return s
}

// shared are the settings that Config has fields for.
var shared = []Setting{
	ofGraph(whole("dim", "width of embeddings and memory slots", 1, ops.MaxDim,
		func(c *Config) *int { return &c.Dim })),
	ofGraph(whole("slots", "memory slots", 1, ops.MaxSlots, func(c *Config) *int { return &c.Slots })),
	ofGraph(number("dropout", "share of activations dropped in training", 0, 0.9,
		func(c *Config) *float64 { return &c.Dropout })),
	whole("window", "steps that gradients flow back through", 1, 1000, func(c *Config) *int { return &c.Window }),
	whole("batch", "windows in one training step", 1, 1024, func(c *Config) *int { return &c.Batch }),
	number("rate", "Adam's learning rate", 1e-7, 1000, func(c *Config) *float64 { return &c.Rate }),
	number("decay", "AdamW's weight decay", 0, 100, func(c *Config) *float64 { return &c.Decay }),
	whole("epochs", "most passes over the training learners", 1, 100_000, func(c *Config) *int { return &c.Epochs }),
	whole("patience", "epochs without a better validation AUC before stopping", 1, 100_000,
		func(c *Config) *int { return &c.Patience }),
	number("gain", "rise in validation AUC that an epoch must exceed to count as better", 0, 1,
		func(c *Config) *float64 { return &c.Gain }),
	number("average", "epochs that the moving average of the weights looks back, or 0 for none", 0, 1000,
		func(c *Config) *float64 { return &c.Average }),
	whole("members", "networks whose predictions are averaged", 1, 32, func(c *Config) *int { return &c.Members }),
	whole("refit", "train on the validation learners too, for the epochs that they chose: 1 afresh, or 2 with the "+
		"network that they watched going on", NoRefit, RefitOnward, func(c *Config) *int { return &c.Refit }),
	whole("seed", "seed of the weights, the order of batches and any folds not in the file", 0, math.MaxInt32,
		func(c *Config) *int { return &c.Seed }),
}

// AllSettings lists those that any model has, each name once.
func AllSettings() []Setting {
	all := slices.Clone(shared)
	for _, name := range Names() {
		for _, s := range definitions[name].Settings {
			if !slices.ContainsFunc(all, named(s.Name)) {
				s.Usage += " (" + name + ")"
				all = append(all, s)
			}
		}
	}
	return all
}

func named(name string) func(Setting) bool { return func(s Setting) bool { return s.Name == name } }

// declared lists the shared settings and then the model's own.
func (d Definition) declared() []Setting { return slices.Concat(shared, d.Settings) }

// Has lists the settings that make a difference to the model.
func (d Definition) Has() []Setting {
	return slices.DeleteFunc(d.declared(), func(s Setting) bool { return !d.reads(s) })
}

// Setting finds one that the model has.
func (d Definition) Setting(name string) (Setting, error) {
	declared := d.declared()
	if i := slices.IndexFunc(declared, named(name)); i >= 0 && d.reads(declared[i]) {
		return declared[i], nil
	}
	var names []string
	for _, s := range d.Has() {
		names = append(names, s.Name)
	}
	return Setting{}, fmt.Errorf("%s has no setting %q; choose from %s", d.Name, name, strings.Join(names, ", "))
}

// Among returns those of some changes whose settings the model has.
func (d Definition) Among(changes map[string]float64) map[string]float64 {
	has := map[string]float64{}
	for name, value := range changes {
		if _, err := d.Setting(name); err == nil {
			has[name] = value
		}
	}
	return has
}

// reads tries two values of a size on a small course, so that no definition need say which sizes it has.
func (d Definition) reads(s Setting) bool {
	if !s.ofGraph {
		return true
	}
	describe := func(value float64) (string, error) {
		config := d.Defaults(Size{})
		s.set(&config, value)
		text := fmt.Sprint(d.recipe(config))
		for _, forward := range []func(*Net){d.Forward, d.Curve} {
			net := &Net{Graph: &ops.Graph{}, Config: config, Skills: 3, Items: 3, CommonItems: 2, Places: 1}
			if forward == nil {
				continue
			}
			if err := net.record(forward); err != nil {
				return "", err
			}
			text += net.Describe()
		}
		return text, nil
	}
	one, err := describe(s.Max / 8)
	other, otherErr := describe(s.Max / 4)
	return err != nil || otherErr != nil || one != other
}

// Of returns the setting's value in a configuration.
func (s Setting) Of(c Config) float64 {
	if s.field == nil {
		return c.Own[s.Name]
	}
	if whole, ok := s.field(&c).(*int); ok {
		return float64(*whole)
	}
	return *s.field(&c).(*float64)
}

func (s Setting) set(c *Config, value float64) {
	if s.field == nil {
		if c.Own == nil {
			c.Own = map[string]float64{}
		}
		c.Own[s.Name] = value
		return
	}
	switch field := s.field(c).(type) {
	case *int:
		*field = int(value)
	case *float64:
		*field = value
	}
}

// Check refuses a value outside the setting's range.
func (s Setting) Check(value float64) error {
	if value >= s.Min && value <= s.Max && (!s.Whole || value == math.Trunc(value)) {
		return nil
	}
	kind := "a number"
	if s.Whole {
		kind = "a whole number"
	}
	plain := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	return fmt.Errorf("%s must be %s from %s to %s, not %v", s.Name, kind, plain(s.Min), plain(s.Max), value)
}
