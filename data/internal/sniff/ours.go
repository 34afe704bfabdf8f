package sniff

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
)

// This file knows the tables that this program writes. Their cells are plain already, so the rules of the log
// that they were made from must not touch them.

func (s *shape) isExport() bool {
	return s.header.hasAll([]string{"user_id", "correct", source.ExportColumn})
}

// resultHeader is that of a table of predictions, or of folds.
var resultHeader = regexp.MustCompile(
	`^user_id,(position,)?(item_id,)?skill_id,(skill_name,)?(timestamp,)?correct(,p|(,fold)?(,role_\d)+)$`)

// isResult looks at the outcomes too, as someone else's table could have that header.
func (s *shape) isResult() bool {
	if !resultHeader.MatchString(strings.Join(s.header.names, ",")) {
		return false
	}
	isPlain := func(cell string) bool { return cell == "0" || cell == "1" }
	return all(s.own[s.header.find("correct", false)[0]].filled(), isPlain)
}

// about returns the wishes as they apply to one shape of file.
func (w Wishes) about(s *shape) Wishes {
	switch {
	case s.isExport():
		w.Given, w.Remembered = lessCellRules(w.Given), lessCellRules(w.Remembered)
		w.Given.Format = anyTable.name
		w.Remembered.Columns, w.Remembered.Unused, w.Remembered.Rules.Where = nil, nil, nil
	case s.isResult():
		w.Remembered = lessGrading(w.Remembered)
	default:
		return w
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
func (s *Survey) inherit(logs []*input) (err error) {
	s.IsExport = !slices.ContainsFunc(logs, func(in *input) bool { return !in.isExport() })
	if !s.IsExport {
		return nil
	}
	first := logs[0]
	if s.Course, err = CourseIn(first.own[first.header.find(source.ExportColumn, false)[0]].sample); err != nil {
		return fmt.Errorf("%s: %w", first.Name, err)
	}
	if s.Course != nil && !s.wishes.remembers() {
		s.wishes.Remembered = s.Course.Schema
		s.wishes.chosen = s.wishes.chooseRules()
	}
	return nil
}

// CourseIn finds the reading among an export's remarks, or returns nil.
func CourseIn(remarks []string) (course *read.Reading, _ error) {
	i := slices.IndexFunc(remarks, func(remark string) bool { return strings.HasPrefix(remark, "{") })
	if i >= 0 && json.Unmarshal([]byte(remarks[i]), &course) != nil {
		return nil, fmt.Errorf("its column %s has been changed: export the store again", source.ExportColumn)
	}
	return course, nil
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
