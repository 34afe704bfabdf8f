package data

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"cldkt-gpu/data/internal/format"
)

// Question is asked in the user's own ids. Any of its parts may be missing.
type Question struct {
	Skills []string
	Item   string
	Time   time.Time
}

// Answer is a question and how it went.
type Answer struct {
	Question
	Correct bool
}

// Outcome is Right or Wrong.
func (a Answer) Outcome() Outcome {
	if a.Correct {
		return Right
	}
	return Wrong
}

// ID is an id with no spaces around it, and its accents composed. Stored hashes are of this, so it cannot change.
func ID(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// ID is the one spelling of an id in a log of this kind: as the function ID gives it and, unless the log's
// ids are exact, with 12.0 as 12 and every space a plain one.
func (s *Summary) ID(name string) string { return ID(s.IDs.Respell(strings.TrimSpace(name))) }

// itemOrSkill names what is asked in a log whose items are its skills, where either may stand for both.
func itemOrSkill(item, skill string) string {
	if format.IsMissing(item) {
		return skill
	}
	return item
}

// Spell returns a question as it would be read from a file of this log's kind. Its ids are spelled as s.ID
// does, and a skill that is a list is split, unless it is one of the log's own.
func (s *Summary) Spell(q Question, isSkill func(string) bool) Question {
	spelled := Question{Item: s.ID(q.Item), Time: q.Time}
	if s.ItemsAsSkills {
		spelled.Item = s.ID(itemOrSkill(spelled.Item, strings.Join(q.Skills, "~~")))
	}
	if format.IsMissing(spelled.Item) {
		spelled.Item = ""
	} else if s.ItemsAsSkills {
		spelled.Skills = []string{spelled.Item}
		return spelled
	}
	for i, cell := range q.Skills {
		names := q.Skills[i : i+1]
		if !isSkill(cell) {
			names = s.IDs.SplitSkills(strings.TrimSpace(cell), s.Spelling.SkillSeparator)
		}
		for _, name := range names {
			if name = s.ID(name); !slices.Contains(spelled.Skills, name) {
				spelled.Skills = append(spelled.Skills, name)
			}
		}
	}
	return spelled
}

// IsRelative reports whether a time is too early to be a date, and so counts from a start of its own.
func IsRelative(t time.Time) bool { return format.IsRelative(t.UnixMilli()) }
