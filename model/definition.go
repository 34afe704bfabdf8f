// Package model defines each model once, as a forward pass over package ops, and holds trained
// models: their vocabularies, weights and files.
package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cldkt-gpu/data"
)

// Default is the model that trains when none is named.
const Default = "cldkt-plus"

// Definition is all that makes a model.
type Definition struct {
	Name, About string
	// Features is how many of package features' columns Forward reads.
	Features int
	// Windowed marks a model that sees only the current window, and so has no live state.
	Windowed bool
	// Neighbours asks for the graph of items and skills, through PlaceColumns. It needs Windowed.
	Neighbours bool
	// Defaults gives the settings for a log of this size.
	Defaults func(Size) Config
	// Forward records the pass from the inputs to the logit of a right answer.
	Forward func(*Net)
}

// Size is the size of a log, from which defaults may follow.
type Size struct{ Learners, Answers int }

// SizeOf measures a log.
func SizeOf(log *data.Log) Size { return Size{len(log.Learners), log.Len()} }

// windows is about how many windows of this length the log has.
func (s Size) windows(length int) int { return s.Learners + s.Answers/length }

var definitions = map[string]Definition{}

// Register makes a model available by name. Call it from an init function.
func Register(d Definition) { definitions[d.Name] = d }

// Names lists the models in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(definitions)) }

// Lookup finds a model by name, in any letter case.
func Lookup(name string) (Definition, error) {
	d, ok := definitions[strings.ToLower(name)]
	if !ok {
		return d, fmt.Errorf("there is no model %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return d, nil
}

// Configure returns a model's defaults for a log of this size, with the given Settings changed.
func Configure(name string, size Size, changes map[string]float64) (Config, error) {
	d, err := Lookup(name)
	if err != nil {
		return Config{}, err
	}
	config := d.Defaults(size)
	config.Model, config.Members = d.Name, max(config.Members, 1)
	for _, setting := range slices.Sorted(maps.Keys(changes)) {
		if err := config.Set(setting, changes[setting]); err != nil {
			return config, err
		}
	}
	return config, nil
}
