package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"cldkt-gpu/ops"
)

// Config is a model's name, its sizes and how it is trained.
type Config struct {
	Model   string  `json:"model"`
	Dim     int     `json:"dim"`
	Slots   int     `json:"slots"`
	Dropout float64 `json:"dropout"`
	Window  int     `json:"window"`
	Forget  int     `json:"forget,omitzero"`

	Batch    int     `json:"batch"`
	Rate     float64 `json:"rate"`
	Tilt     float64 `json:"tilt,omitzero"`
	Decay    float64 `json:"decay"`
	Epochs   int     `json:"epochs"`
	Patience int     `json:"patience"`
	Gain     float64 `json:"gain,omitzero"`
	Average  float64 `json:"average"`
	Members  int     `json:"members"`
	Refit    int     `json:"refit"`
	Seed     int     `json:"seed"`
}

// The values of Config.Refit, which say how the validation learners join the training ones.
const (
	NoRefit = iota
	// RefitAfresh trains every member anew on both.
	RefitAfresh
	// RefitOnward lets the network that validation watched go on over both, as the first member.
	RefitOnward
)

// Setting is one field of a Config that users may set by name.
type Setting struct {
	Name, Usage string
	Min, Max    float64
	field       func(*Config) any // *int or *float64
}

// Settings lists what flags and sweeps may change.
var Settings = []Setting{
	{"dim", "width of embeddings and memory slots", 1, ops.MaxDim, func(c *Config) any { return &c.Dim }},
	{"slots", "memory slots", 1, ops.MaxSlots, func(c *Config) any { return &c.Slots }},
	{"dropout", "share of activations dropped in training", 0, 0.9, func(c *Config) any { return &c.Dropout }},
	{"window", "steps that gradients flow back through", 1, 1000, func(c *Config) any { return &c.Window }},
	{"forget", "1 lets bkt's learners forget a skill", 0, 1, func(c *Config) any { return &c.Forget }},
	{"batch", "windows in one training step", 1, 1024, func(c *Config) any { return &c.Batch }},
	{"rate", "Adam's learning rate", 1e-7, 1000, func(c *Config) any { return &c.Rate }},
	{"tilt", "how far cldkt-plus's items learn faster than --rate, and its memory slower; 0 for neither", 0, 2, func(c *Config) any { return &c.Tilt }},
	{"decay", "AdamW's weight decay", 0, 100, func(c *Config) any { return &c.Decay }},
	{"epochs", "most passes over the training learners", 1, 100_000, func(c *Config) any { return &c.Epochs }},
	{"patience", "epochs without a better validation AUC before stopping", 1, 100_000, func(c *Config) any { return &c.Patience }},
	{"gain", "rise in validation AUC that an epoch must exceed to count as better", 0, 1, func(c *Config) any { return &c.Gain }},
	{"average", "epochs that the moving average of the weights looks back, or 0 for none", 0, 1000, func(c *Config) any { return &c.Average }},
	{"members", "networks whose predictions are averaged", 1, 32, func(c *Config) any { return &c.Members }},
	{"refit", "train on the validation learners too, for the epochs that they chose: 1 afresh, or 2 with the network that they watched going on", NoRefit, RefitOnward, func(c *Config) any { return &c.Refit }},
	{"seed", "seed of the weights, the order of batches and any folds not in the file", 0, math.MaxInt32, func(c *Config) any { return &c.Seed }},
}

// Whole reports whether the setting takes only whole numbers.
func (s Setting) Whole() bool {
	_, whole := s.field(&Config{}).(*int)
	return whole
}

// Of returns the setting's value in a configuration.
func (s Setting) Of(c Config) float64 {
	if whole, ok := s.field(&c).(*int); ok {
		return float64(*whole)
	}
	return *s.field(&c).(*float64)
}

func (s Setting) check(value float64) error {
	if value >= s.Min && value <= s.Max && (!s.Whole() || value == math.Trunc(value)) {
		return nil
	}
	kind := "a number"
	if s.Whole() {
		kind = "a whole number"
	}
	plain := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	return fmt.Errorf("%s must be %s from %s to %s, not %v", s.Name, kind, plain(s.Min), plain(s.Max), value)
}

// Set changes one of Settings.
func (c *Config) Set(name string, value float64) error {
	var names []string
	for _, s := range Settings {
		if names = append(names, s.Name); s.Name != name {
			continue
		}
		if err := s.check(value); err != nil {
			return err
		}
		switch field := s.field(c).(type) {
		case *int:
			*field = int(value)
		case *float64:
			*field = value
		}
		return nil
	}
	return fmt.Errorf("there is no setting %q; choose from %s", name, strings.Join(names, ", "))
}

// Validate checks the model's name and every setting's range.
func (c Config) Validate() error {
	if _, err := Lookup(c.Model); err != nil {
		return err
	}
	for _, s := range Settings {
		if err := s.check(s.Of(c)); err != nil {
			return err
		}
	}
	return nil
}
