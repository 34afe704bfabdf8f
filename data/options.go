package data

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Options says how to read a log. The zero value recognises everything from the content.
type Options struct {
	Protocol Protocol // Answers when empty
	Format   string   // one of Formats
	Sheet    string   // of a workbook
	// Columns maps one of Roles to a column's name, to several joined by "+", or to "none" to do
	// without it.
	Columns map[string]string
	// KeepUnanswered keeps rows with an empty outcome, as Unanswered.
	KeepUnanswered bool
	// Spelling holds the user's own choices. They win over everything else.
	Spelling Spelling
	// Trained describes the log that a model was trained on. Its columns and spelling settle what a
	// small file of the same kind cannot show by itself.
	Trained *Summary

	severalFiles bool // so one may be a table of questions, and numbered learners need their file's name
}

// Spelling is how cells are written. An empty field is decided from the content.
type Spelling struct {
	SkillSeparator string   `json:"skill_separator,omitempty"` // between the skills of one cell, or "none"
	TimeUnit       string   `json:"time_unit,omitempty"`       // of numeric times: one of TimeUnits
	DateOrder      string   `json:"date_order,omitempty"`      // of dates like 01/02/2024: dmy or mdy
	PassScore      *float64 `json:"pass_score,omitempty"`      // the lowest score that is right
}

// none, as a column or a separator, says that there is not one.
const none = "none"

// checked returns the options with their words in one letter case, or what is wrong with them.
func (o Options) checked() (Options, error) {
	if o.Protocol == "" {
		o.Protocol = Answers
	}
	for _, c := range []struct {
		flag    string
		value   *string
		choices []string
	}{
		{"protocol", (*string)(&o.Protocol), []string{string(Answers), string(Paper)}},
		{"format", &o.Format, Formats()},
		{"time-unit", &o.Spelling.TimeUnit, TimeUnits()},
		{"date-order", &o.Spelling.DateOrder, []string{dayFirst, monthFirst}},
	} {
		*c.value = strings.ToLower(strings.TrimSpace(*c.value))
		if *c.value != "" && !slices.Contains(c.choices, *c.value) {
			return o, fmt.Errorf("--%s %s: choose one of %s", c.flag, quote(*c.value), strings.Join(c.choices, ", "))
		}
	}
	if pass := o.Spelling.PassScore; pass != nil && (math.IsNaN(*pass) || math.IsInf(*pass, 0)) {
		return o, fmt.Errorf("--pass-score %v: give a finite number", *pass)
	}
	if strings.EqualFold(o.Spelling.SkillSeparator, none) {
		o.Spelling.SkillSeparator = none
	}
	columns := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(o.Columns)) {
		r, known := roleNamed(key)
		if !known {
			return o, fmt.Errorf("--columns %s: the roles are %s", quote(key), strings.Join(Roles(), ", "))
		}
		if _, twice := columns[r.String()]; twice {
			return o, fmt.Errorf("--columns names the %s column twice", r)
		}
		columns[r.String()] = strings.TrimSpace(o.Columns[key])
	}
	o.Columns = columns
	return o, nil
}

// Check reports a choice that no file could satisfy.
func (o Options) Check() error {
	_, err := o.checked()
	return err
}

// trained is Trained, or an empty summary.
func (o Options) trained() *Summary {
	if o.Trained == nil {
		return &Summary{}
	}
	return o.Trained
}
