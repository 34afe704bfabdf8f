// Package sniff works out a log's Schema, and the Plan by which package read then obeys it.
//
// The start of each file gives its shape: its delimiter or sheet, its header, and its row in the table of formats.
// A layout then gives each role its columns, from the file's own, from implied ones such as its name, and from side
// tables. What shows only in a whole column, such as the unit of its times, is concluded once the rows are read.
package sniff

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// Wishes is what is known of a log before any file is seen.
type Wishes struct {
	// Given is what the user said, and Remembered the schema that a trained model keeps.
	Given, Remembered read.Schema
	// Complete says that Given is a whole schema, so that nothing is to be guessed.
	Complete                               bool
	KeepUnanswered, KeepAnswerIDs, MapRows bool

	chosen read.Schema // by chooseRules
}

// asks reports whether the user has named a role's column, or none.
func (w Wishes) asks(r read.Role) bool {
	_, asked := w.Given.Columns[r.String()]
	return asked
}

func (w Wishes) remembers() bool { return w.Remembered.Format != "" }

// mayDoubt is false where a schema has settled what a file of a few rows could leave in doubt.
func (w Wishes) mayDoubt() bool { return !w.remembers() && !w.Complete }

// Checked returns the wishes with their words in one letter case, or refuses those that no file could satisfy.
func (w Wishes) Checked() (Wishes, error) {
	given := &w.Given
	for _, c := range []struct {
		option  string
		value   *string
		choices []string
	}{
		{"Format", &given.Format, Formats()},
		{"TimeUnit", &given.Spelling.TimeUnit, read.TimeUnits()},
		{"DateOrder", &given.Spelling.DateOrder, []string{read.DayFirst, read.MonthFirst}},
		{"Duplicates", &given.Rules.Duplicates, []string{read.KeepDuplicates, read.DropDuplicates}},
	} {
		*c.value = strings.ToLower(strings.TrimSpace(*c.value))
		if *c.value != "" && !slices.Contains(c.choices, *c.value) {
			return w, fmt.Errorf("%s %s: choose one of %s",
				option.Spell(c.option), read.Quote(*c.value), strings.Join(c.choices, ", "))
		}
	}
	if strings.EqualFold(given.Spelling.SkillSeparator, read.None) {
		given.Spelling.SkillSeparator = read.None
	}
	for _, list := range listsOf(&given.Rules) {
		if len(*list) == 0 {
			*list = nil
		}
	}
	if w.Complete {
		given.Rules.Join, given.Rules.ExactIDs = given.Keys, given.IDs == read.ExactIDs
	}
	w.chosen = w.chooseRules()
	if err := w.checkRules(); err != nil {
		return w, err
	}
	var err error
	given.Columns, err = w.columnsByRole()
	return w, err
}

func (w Wishes) checkRules() error {
	pass, rules := w.Given.Spelling.PassScore, w.chosen.Rules
	if pass != nil && (math.IsNaN(*pass) || math.IsInf(*pass, 0)) {
		return option.Errorf("{PassScore} %v: give a finite number", *pass)
	}
	if pass != nil && rules.Right != nil {
		return option.Errorf("{Right} and {PassScore} both say what is right: give one")
	}
	if _, err := source.Decoder(rules.Encoding); err != nil {
		return option.Errorf("{Encoding} %s: give a name such as utf-8, utf-16le, windows-1252, shift_jis or gbk",
			read.Quote(rules.Encoding))
	}
	for _, text := range rules.Where {
		if _, err := parseCondition(text); err != nil {
			return err
		}
	}
	return nil
}

// columnsByRole keys the given columns by the roles' own names.
func (w Wishes) columnsByRole() (map[string]string, error) {
	columns := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(w.Given.Columns)) {
		r, known := roleNamed(key)
		if !known {
			return nil, option.Errorf("{Columns} %s: the roles are %s", read.Quote(key), strings.Join(Roles(), ", "))
		}
		if _, twice := columns[r.String()]; twice {
			return nil, option.Errorf("{Columns} names the %s column twice", r)
		}
		columns[r.String()] = strings.TrimSpace(w.Given.Columns[key])
	}
	for _, role := range Roles() {
		if w.Complete && columns[role] == "" {
			columns[role] = read.None
		}
	}
	return columns, nil
}
