package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Config is a model's name, its sizes and how it is trained.
type Config struct {
	Model string `json:"model"`
	// Dim, Slots and Dropout are left at zero by a model that has no use for them.
	Dim     int     `json:"dim"`
	Slots   int     `json:"slots"`
	Dropout float64 `json:"dropout"`
	Window  int     `json:"window"`

	Batch    int     `json:"batch"`
	Rate     float64 `json:"rate"`
	Decay    float64 `json:"decay"`
	Epochs   int     `json:"epochs"`
	Patience int     `json:"patience"`
	Gain     float64 `json:"gain,omitzero"`
	Average  float64 `json:"average"`
	Members  int     `json:"members"`
	Refit    int     `json:"refit"`
	Seed     int     `json:"seed"`

	// Own has the values of the Settings that the model's Definition declares. In JSON they stand beside the rest.
	Own map[string]float64 `json:"-"`
}

// The values of Config.Refit, which say how the validation learners join the training ones.
const (
	NoRefit = iota
	// RefitAfresh trains every member anew on both.
	RefitAfresh
	// RefitOnward lets the network that validation watched go on over both, as the first member.
	RefitOnward
)

// Configure returns a model's defaults for a log of this size, with some settings changed by name.
func Configure(name string, size Size, changes map[string]float64) (Config, error) {
	d, err := Lookup(name)
	if err != nil {
		return Config{}, err
	}
	config := d.Defaults(size)
	config.Model, config.Members = d.Name, max(config.Members, 1)
	return config.With(changes)
}

// With returns the configuration with some settings changed. It refuses one that the model lacks, unless the value
// is 0, which asks for none of it.
func (c Config) With(changes map[string]float64) (Config, error) {
	d, err := Lookup(c.Model)
	if err != nil {
		return c, err
	}
	c.Own = maps.Clone(c.Own)
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		value := changes[name]
		s, err := d.Setting(name)
		if err != nil && value == 0 && slices.ContainsFunc(AllSettings(), named(name)) {
			continue
		}
		if err != nil {
			return c, err
		}
		if err := s.Check(value); err != nil {
			return c, err
		}
		s.set(&c, value)
	}
	return c, nil
}

// Validate checks the model's name and every setting's range.
func (c Config) Validate() error {
	d, err := Lookup(c.Model)
	if err != nil {
		return err
	}
	for _, s := range d.declared() {
		if err := s.Check(s.Of(c)); err != nil && (s.Of(c) != 0 || d.reads(s)) {
			return err
		}
	}
	return nil
}

// sharedFields is a Config without its methods.
type sharedFields Config

// MarshalJSON adds the model's own settings to the object.
func (c Config) MarshalJSON() ([]byte, error) {
	shared, err := json.Marshal(sharedFields(c))
	if err != nil || len(c.Own) == 0 {
		return shared, err
	}
	own, err := json.Marshal(c.Own)
	return fmt.Appendf(nil, "%s,%s", shared[:len(shared)-1], own[min(len(own), 1):]), err
}

// UnmarshalJSON takes a setting of the model's own that is not there for 0.
func (c *Config) UnmarshalJSON(text []byte) error {
	var all map[string]any
	if err := cmp.Or(json.Unmarshal(text, (*sharedFields)(c)), json.Unmarshal(text, &all)); err != nil {
		return err
	}
	c.Own = nil
	for _, s := range definitions[c.Model].Settings {
		value, _ := all[s.Name].(float64)
		s.set(c, value)
	}
	return nil
}
