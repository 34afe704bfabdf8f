package data

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"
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

// IDRules says which spellings are one id. Its method Spell gives the one that is kept.
type IDRules = read.IDRules

// The rules for ids. Both drop the spaces around an id and compose its accents. TidyIDs also takes 12.0 for 12, and
// every space for a plain one.
const (
	ExactIDs = read.ExactIDs
	TidyIDs  = read.TidyIDs
)

// ID spells an id under ExactIDs. It is enough for one that has come from a log or from Spell.
func ID(name string) string { return ExactIDs.Spell(name) }

// ID spells an id under the log's own rules.
func (s *Summary) ID(name string) string { return s.IDs.Spell(name) }

// itemOrSkill names what is asked in a log whose items are its skills, where either may stand for both.
func itemOrSkill(item, skill string) string {
	if read.IsMissing(item) {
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
	if read.IsMissing(spelled.Item) {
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
			name = s.ID(name)
			if !slices.Contains(spelled.Skills, name) {
				spelled.Skills = append(spelled.Skills, name)
			}
		}
	}
	return spelled
}

// UsualSkills gives the skills that a course's item has, if it is known.
type UsualSkills func(item string) []string

// SkillsGiven returns the skills that a question names or, if it names none, its item's usual ones.
func (q Question) SkillsGiven(usual UsualSkills) []string {
	if len(q.Skills) > 0 {
		return q.Skills
	}
	return usual(q.Item)
}

// OwnSkills leaves out a skill that only stands for the item, as a log with no skills gives it.
func (q Question) OwnSkills() []string {
	if len(q.Skills) == 1 && TidyIDs.Spell(q.Skills[0]) == TidyIDs.Spell(q.Item) {
		return nil
	}
	return q.Skills
}

// Content is the same for two answers that differ at most in time, spelling and the order of their skills. Stores
// hold hashes of it, so it cannot change.
func (a Answer) Content() string {
	var skills []string
	for _, skill := range a.OwnSkills() {
		skills = append(skills, TidyIDs.Spell(skill))
	}
	slices.Sort(skills)
	return string(AppendTexts(AppendTexts([]byte{a.Outcome()}, TidyIDs.Spell(a.Item)), skills...))
}

// Event is Content without the skills of an item, which a log may well list otherwise than a request did.
func (a Answer) Event() string {
	if a.Item != "" {
		a.Skills = nil
	}
	return a.Content()
}

// AppendTexts writes each text after its length.
func AppendTexts(to []byte, texts ...string) []byte {
	for _, text := range texts {
		to = append(binary.AppendUvarint(to, uint64(len(text))), text...)
	}
	return to
}

// encounter is how a row stands to the learner's latest answer with the same item, outcome and moment.
type encounter struct {
	// sameID says that they share an order id, and sameFineTime a time too fine for two attempts.
	sameID, sameFineTime bool
	// dated says that the row has a time or an order id of its own, and adjacent that no answer lies between.
	hasItem, dated, adjacent bool
	// otherSkills says that both have an item and skills, and that the row's differ from those of the
	// answer's last row. addsSkill says that the answer lacks one of them.
	otherSkills, addsSkill bool
	// isCopy says that the row is the last one again, in a log whose such rows are known to be copies.
	isCopy bool
}

// verdict is why the row is part of the answer, or "" for a further attempt. Logs and live learners
// both go by it.
func (e encounter) verdict() Reason {
	sameEvent := e.isCopy || e.sameID || e.sameFineTime && e.hasItem
	switch {
	case !sameEvent && (!e.otherSkills || !e.adjacent && !e.dated):
		return ""
	case e.addsSkill || !e.dated:
		return SkillRow
	case sameEvent:
		return Duplicate
	}
	return "" // the same day or minute, and nothing new
}

// ParseTime reads a time as a cell of this log would be read.
func (s *Summary) ParseTime(text string) (milliseconds int64, err error) {
	return sniff.ParseTime(s.Schema, text)
}

// IsRelative reports whether a time is too early to be a date, and so counts from a start of its own.
func IsRelative(t time.Time) bool { return read.IsRelative(t.UnixMilli()) }
