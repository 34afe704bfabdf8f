// Package model is what any model is made of: a definition, which is a forward pass over package ops,
// and what it learns from a log. The models themselves are in model/zoo.
package model

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
)

// Default names the model that trains when none is named. Package zoo sets it.
var Default string

// Definition is all that makes a model.
type Definition struct {
	Name, About string
	// Features is how many of package features' columns Forward reads.
	Features int
	// Stages lists what is fitted before the networks. Nil stands for the usual ones for Features.
	Stages []encode.StageKind
	// StagesFor stands in for Stages that depend on settings.
	StagesFor func(Config) []encode.StageKind
	// Neighbours adds the stage of that name, for PlaceColumns.
	Neighbours bool
	// Windowed restarts the model's memory at every window, so that it has no live state. A graph that
	// rereads earlier rows is windowed without it.
	Windowed bool
	// Settings lists those of the model's own. Defaults gives their values, and Forward reads them, in Config.Own.
	Settings []Setting
	// Defaults gives the settings for a log of this size.
	Defaults func(Size) Config
	// Tuned gives the values that a search tries by default, as a sweep takes them. Nil stands for the usual ones.
	Tuned map[string]string
	// Forward records the pass from the inputs to the logit of a right answer.
	Forward func(*Net)
	// Curve, if set, records a second network, which gives mastery. Its rows are one skill each, with
	// features.CurveColumns and SkillColumn alone. Without it, Forward is asked about a typical item.
	Curve func(*Net)
}

func (d Definition) recipe(c Config) encode.Recipe {
	stages := d.Stages
	if d.StagesFor != nil {
		stages = d.StagesFor(c)
	}
	if stages == nil {
		stages = encode.UsualStages(d.Features)
	}
	if d.Neighbours {
		stages = append(slices.Clip(stages), encode.Neighbours)
	}
	return encode.Recipe{Features: d.Features, Stages: stages}
}

// Size is the size of a log, from which defaults may follow.
type Size struct {
	Learners, Answers int
	// Restarts is true under a protocol that clears the memory after each window.
	Restarts bool
}

// SizeOf measures a log.
func SizeOf(log *data.Log) Size {
	size := Size{Answers: log.Len(), Restarts: log.Protocol == data.Paper}
	for learner := range log.Learners {
		size.Learners += min(log.Length(int32(learner)), 1) // the past of a log lacks some
	}
	return size
}

// Windows is about how many windows of this length the log has.
func (s Size) Windows(length int) int { return s.Learners + s.Answers/length }

var definitions = map[string]Definition{}

// Register makes a model available by name. Call it from an init function.
func Register(d Definition) { definitions[d.Name] = d }

// Names lists the models in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(definitions)) }

// modelName leaves out what a list of models, a shell or a folder's name would take for something else.
var modelName = regexp.MustCompile(`^[\pL\d][\pL\d_.+-]*$`)

// Lookup finds a model by name: as it is spelled, or else in any letter case.
func Lookup(name string) (Definition, error) {
	d, found := definitions[name]
	i := slices.IndexFunc(Names(), func(other string) bool { return strings.EqualFold(name, other) })
	if !found && i >= 0 {
		d, found = definitions[Names()[i]], true
	}
	switch {
	case !found:
		return d, fmt.Errorf("there is no model %q; choose from %s", name, strings.Join(Names(), ", "))
	case !modelName.MatchString(d.Name):
		return d, fmt.Errorf("the model %q cannot be used: its name may hold only letters, digits and _ . + -", d.Name)
	case slices.ContainsFunc(d.Settings, func(s Setting) bool { return slices.ContainsFunc(shared, named(s.Name)) }):
		return d, fmt.Errorf("the model %q cannot be used: a setting of its own has the name of a shared one", d.Name)
	case d.Defaults == nil || d.Forward == nil:
		return d, fmt.Errorf("the model %q cannot be used: its definition needs Defaults and Forward", d.Name)
	}
	return d, nil
}
