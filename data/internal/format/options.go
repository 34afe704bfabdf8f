package format

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Options are those of data.Options that bear on cells.
type Options struct {
	Format, Sheet                          string
	Columns                                map[string]string
	KeepUnanswered, KeepAnswerIDs, MapRows bool
	Spelling                               Spelling
	// Trained is zero unless a trained model will be given the log.
	Trained Habits
	// SeveralFiles says that one may be a table of questions, and that numbered learners need their file's name.
	SeveralFiles bool
}

// Habits is how a log was written. A trained model's settle what a small file of the same kind cannot
// show by itself.
type Habits struct {
	Format   string            `json:"format"`
	Columns  map[string]string `json:"columns"` // as Options.Columns takes them
	Spelling Spelling          `json:"spelling"`
	// RelativeTimes says that times count from some start of their own, not from 1970.
	RelativeTimes bool `json:"relative_times"`
	// CoarseTimes says that times are days or minutes, so that two attempts may share one.
	CoarseTimes bool `json:"coarse_times,omitempty"`
}

// Spelling is how cells are written. An empty field is decided from the content.
type Spelling struct {
	SkillSeparator string   `json:"skill_separator,omitempty"` // between the skills of one cell, or "none"
	TimeUnit       string   `json:"time_unit,omitempty"`       // of numeric times: one of TimeUnits
	DateOrder      string   `json:"date_order,omitempty"`      // of dates like 01/02/2024: dmy or mdy
	PassScore      *float64 `json:"pass_score,omitempty"`      // the lowest score that is right
}

// None, as a column or a separator, says that there is not one.
const None = "none"

// checked returns the options with their words in one letter case, or what is wrong with them.
func (o Options) checked() (Options, error) {
	for _, c := range []struct {
		flag    string
		value   *string
		choices []string
	}{
		{"format", &o.Format, Formats()},
		{"time-unit", &o.Spelling.TimeUnit, TimeUnits()},
		{"date-order", &o.Spelling.DateOrder, []string{dayFirst, monthFirst}},
	} {
		*c.value = strings.ToLower(strings.TrimSpace(*c.value))
		if *c.value != "" && !slices.Contains(c.choices, *c.value) {
			return o, fmt.Errorf("--%s %s: choose one of %s", c.flag, Quote(*c.value), strings.Join(c.choices, ", "))
		}
	}
	if pass := o.Spelling.PassScore; pass != nil && (math.IsNaN(*pass) || math.IsInf(*pass, 0)) {
		return o, fmt.Errorf("--pass-score %v: give a finite number", *pass)
	}
	if strings.EqualFold(o.Spelling.SkillSeparator, None) {
		o.Spelling.SkillSeparator = None
	}
	columns := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(o.Columns)) {
		r, known := roleNamed(key)
		if !known {
			return o, fmt.Errorf("--columns %s: the roles are %s", Quote(key), strings.Join(Roles(), ", "))
		}
		if _, twice := columns[r.String()]; twice {
			return o, fmt.Errorf("--columns names the %s column twice", r)
		}
		columns[r.String()] = strings.TrimSpace(o.Columns[key])
	}
	o.Columns = columns
	return o, nil
}
