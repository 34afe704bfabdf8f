package study

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"cldkt-gpu/internal/option"
	"cldkt-gpu/model"
)

const (
	// MaxTrials bounds a sweep.
	MaxTrials = 10_000
	// DefaultTrials is how many a random search draws unless told.
	DefaultTrials = 20
)

// Axis is the values that a sweep may give one setting: a list, or the two ends of a range.
type Axis struct {
	setting model.Setting
	values  []float64
	isRange bool
}

// Space is what a sweep searches, by setting. An axis of one value fixes its setting.
type Space map[string]Axis

// Set reads an axis of a model's: a number, a list such as 16,32,64, or a range such as 0.001..0.01.
func (s Space) Set(modelName, name, text string) error {
	name = strings.ToLower(name)
	axis, separator := Axis{isRange: strings.Contains(text, "..")}, ","
	if axis.isRange {
		separator = ".."
	}
	for number := range strings.SplitSeq(text, separator) {
		value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil {
			return fmt.Errorf("%s must be a number, a list such as 16,32,64 or a range such as 0.001..0.01, not %q",
				name, text)
		}
		if _, err := model.Configure(modelName, model.Size{}, point{name: value}); err != nil {
			return err
		}
		axis.values = append(axis.values, value)
	}
	if axis.isRange && (len(axis.values) != 2 || axis.values[0] >= axis.values[1] || strings.Contains(text, "...")) {
		return fmt.Errorf("%s: a range is LOW..HIGH, not %q", name, text)
	}
	slices.Sort(axis.values)
	axis.values = slices.Compact(axis.values)
	d, _ := model.Lookup(modelName) // Configure has found it
	var lacking error
	axis.setting, lacking = d.Setting(name)
	if lacking == nil { // otherwise its one value is 0
		s[name] = axis
	}
	return nil
}

// ReadSpace reads a YAML or JSON map from settings to numbers, lists and ranges.
func ReadSpace(modelName string, text []byte) (Space, error) {
	var file map[string]any
	if err := yaml.Unmarshal(text, &file); err != nil || len(file) == 0 {
		return nil, fmt.Errorf("expected lines such as 'dim: [16, 32]' and 'rate: 0.001..0.01': %w",
			cmp.Or(err, errors.New("it has none")))
	}
	space := Space{}
	for _, name := range slices.Sorted(maps.Keys(file)) {
		axis := fmt.Sprint(file[name])
		if list, ok := file[name].([]any); ok {
			axis = strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(list...)), " ", ",")
		}
		if err := space.Set(modelName, name, axis); err != nil {
			return nil, err
		}
	}
	return space, nil
}

// Varied names the settings that have more than one value.
func (s Space) Varied() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return len(s[name].values) == 1 })
}

// Fixed returns the settings that have one value.
func (s Space) Fixed() map[string]float64 {
	fixed := map[string]float64{}
	for name, axis := range s {
		if len(axis.values) == 1 {
			fixed[name] = axis.values[0]
		}
	}
	return fixed
}

// orUsual adds, to a space that varies nothing, the model's own ranges or else those that suit any network.
func (s Space) orUsual(defaults model.Config) (Space, error) {
	if len(s.Varied()) > 0 {
		return s, nil
	}
	d, err := model.Lookup(defaults.Model)
	if err != nil {
		return nil, err
	}
	if d.Tuned == nil {
		d.Tuned = map[string]string{"rate": fmt.Sprintf("%g..%g", defaults.Rate/4, defaults.Rate*4), "decay": "0..0.2"}
		if _, err := d.Setting("dropout"); err == nil {
			d.Tuned["dropout"] = "0..0.4"
		}
	}
	usual := Space{}
	for name, axis := range d.Tuned {
		if err := usual.Set(d.Name, name, axis); err != nil {
			return nil, err
		}
	}
	maps.Copy(usual, s)
	return usual, nil
}

// point is one value for each axis.
type point = map[string]float64

// points returns the whole grid, or count points drawn without repeats. The first is always the
// nearest to the defaults, and a larger count only adds to a random search's points.
func (s Space) points(defaults model.Config, count int, seed uint64) ([]point, error) {
	names, size := slices.Sorted(maps.Keys(s)), 1.0
	for _, axis := range s {
		size *= float64(len(axis.values))
		if axis.isRange {
			size = math.Inf(1)
		}
	}
	switch {
	case count == 0 && math.IsInf(size, 1):
		count = DefaultTrials
	case count == 0 && size > MaxTrials:
		return nil, option.Errorf(
			"the grid has %.0f points and a sweep takes %d at most; draw some of them with {Trials}", size, MaxTrials)
	case count == 0 || float64(count) > size:
		count = int(size)
	}

	var points []point
	seen := map[string]bool{}
	add := func(choose func(Axis) float64) {
		p := point{}
		for _, name := range names {
			p[name] = choose(s[name])
		}
		if text := fmt.Sprint(p); !seen[text] {
			seen[text] = true
			points = append(points, p)
		}
	}
	add(func(a Axis) float64 { return a.nearest(a.setting.Of(defaults)) })
	rng := rand.New(rand.NewPCG(seed, 0))
	// A narrow range of whole numbers may hold fewer points than were asked for.
	for i := 0; len(points) < count && i < 100*count; i++ {
		digits := i
		add(func(a Axis) float64 {
			if float64(count) < size {
				return a.draw(rng)
			}
			value := a.values[digits%len(a.values)]
			digits /= len(a.values)
			return value
		})
	}
	return points, nil
}

func (a Axis) nearest(to float64) float64 {
	if a.isRange {
		return min(max(to, a.values[0]), a.values[1])
	}
	distance := func(x float64) float64 { return math.Abs(x-to) / max(x+to, math.SmallestNonzeroFloat64) }
	return slices.MinFunc(a.values, func(x, y float64) int { return cmp.Compare(distance(x), distance(y)) })
}

// draw is even on a log scale, unless the range starts at zero.
func (a Axis) draw(rng *rand.Rand) float64 {
	if !a.isRange {
		return a.values[rng.IntN(len(a.values))]
	}
	low, high, share := a.values[0], a.values[1], rng.Float64()
	if a.setting.Whole {
		high++
	}
	value := low + share*(high-low)
	if low > 0 {
		value = low * math.Pow(high/low, share)
	}
	if a.setting.Whole {
		return a.nearest(math.Floor(value))
	}
	// Three digits are easy to type again, and the same on machines whose last bits differ.
	value, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
	return a.nearest(value)
}
