package sniff

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
)

// This file knows the tables that this program writes. Their cells are plain already, so the rules of the log
// that they were made from must not touch them.

var (
	exportSignature = []string{"user_id", "correct", source.ExportColumn}
	// resultSignatures are those of the tables of folds and of predictions.
	resultSignatures = [][]string{
		{"user_id", "position", "skill_id", "correct", "role_1|role_2|role_3|role_4|role_5"},
		{"user_id", "skill_id", "correct", "p"},
	}
)

func (s *shape) isExport() bool { return s.header.hasAll(exportSignature) }

// about returns the wishes as they apply to one shape of file.
func (w Wishes) about(s *shape) Wishes {
	if !s.isExport() && !slices.ContainsFunc(resultSignatures, s.header.hasAll) {
		return w
	}
	w.Remembered = lessCellRules(w.Remembered)
	w.Remembered.Columns, w.Remembered.Unused, w.Remembered.Rules.Where = nil, nil, nil
	if s.isExport() {
		w.Given = lessCellRules(w.Given)
		w.Given.Format = anyTable.name
	}
	w.chosen = w.chooseRules()
	return w
}

// lessCellRules keeps only the rules about ids, skills and rows.
func lessCellRules(s read.Schema) read.Schema {
	s.Spelling = read.Spelling{SkillSeparator: s.Spelling.SkillSeparator}
	s.Rules = read.Rules{Where: s.Rules.Where, Duplicates: s.Rules.Duplicates, KeepsRetries: s.Rules.KeepsRetries,
		ExactIDs: s.Rules.ExactIDs}
	return s
}

// inherit takes up what a log that is all exports says of its course. With no model, that stands in for a model's.
func (s *Survey) inherit(logs []*input) error {
	s.IsExport = !slices.ContainsFunc(logs, func(in *input) bool { return !in.isExport() })
	if !s.IsExport {
		return nil
	}
	first := logs[0]
	for _, cell := range first.own[first.header.find(source.ExportColumn, false)[0]].sample {
		if !strings.HasPrefix(cell, "{") {
			continue
		}
		s.Course = new(read.Reading)
		if err := json.Unmarshal([]byte(cell), s.Course); err != nil {
			return fmt.Errorf("%s: its column %s has been changed: export the store again, or drop the column",
				first.Name, source.ExportColumn)
		}
		if !s.wishes.remembers() {
			s.wishes.Remembered = s.Course.Schema
			s.wishes.chosen = s.wishes.chooseRules()
		}
		break
	}
	return nil
}

// Fits reports whether the files have the columns that a schema was made for.
func (s *Survey) Fits(schema read.Schema) bool {
	for role, name := range schema.Columns {
		if name != read.None && s.Schema.Columns[role] != name {
			return false
		}
	}
	return s.Schema.Format == schema.Format && !s.IsExport
}
