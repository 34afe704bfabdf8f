package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/model"
)

// Spec names a model and the settings in which it departs from its defaults.
type Spec struct {
	Label, Model string
	Changes      map[string]float64
}

// ParseSpec reads a model's name with any settings of its own, as in cldkt:dim=64:slots=20. Those win
// over the shared ones, of which the model takes those that it has.
func ParseSpec(text string, shared map[string]float64) (Spec, error) {
	parts := strings.Split(strings.Join(strings.Fields(text), ""), ":")
	d, err := model.Lookup(parts[0])
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{Label: d.Name, Model: d.Name, Changes: d.Among(shared)}
	for _, part := range parts[1:] {
		spec.Label += ":" + strings.ToLower(part)
		name, number, _ := strings.Cut(strings.ToLower(part), "=")
		value, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return spec, fmt.Errorf(
				"%s: write a model's own settings as NAME:SETTING=NUMBER, such as cldkt:dim=64:slots=20", spec.Label)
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
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		if !slices.ContainsFunc(specs, func(s Spec) bool { _, has := s.Changes[name]; return has }) {
			if shared[name] != 0 {
				return nil, fmt.Errorf("none of these models has the setting %q", name)
			}
		}
	}
	return specs, nil
}
