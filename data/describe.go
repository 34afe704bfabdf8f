package data

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"

	"golang.org/x/text/unicode/norm"
)

// describe completes the summary and gives it to the log.
func (b *Builder) describe(l *Log) {
	s := &b.summary
	s.Schema, s.PartialScores, s.Notes = b.survey.Schema, b.found.Grades.Partial, b.survey.Notes
	s.HasTime, s.HasFolds = l.Time != nil, l.Fold != nil
	s.count(l)
	s.Leak, s.Checksum = b.leak(), l.checksum()

	if s.ItemsAsSkills && s.Format == "riiid" {
		s.Notes = append(s.Notes, "Riiid's skills are in its questions.csv: give that file too")
	}
	if sniff.IsNumbered(s.Schema) && b.options.Trained == nil {
		s.Notes = append(s.Notes, "the file has no learner ids, so each record is a learner; "+
			"one whose history was cut into several records can fall on both sides of a split")
	}
	for _, ids := range [][]string{l.Learners, l.Skills} {
		if one, other, found := lookAlikes(ids); found {
			s.Notes = append(s.Notes, fmt.Sprintf("the ids %s and %s look alike, but are spelled differently and "+
				"so kept apart", read.Quote(one), read.Quote(other)))
		}
	}
	garbled := func(text string) bool { return strings.ContainsRune(text, utf8.RuneError) } // or bytes that read as it
	for _, texts := range [][]string{l.Learners, l.Items, l.Skills, slices.Sorted(maps.Values(s.SkillNames))} {
		if i := slices.IndexFunc(texts, garbled); i >= 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("some ids or names, such as %s, are not UTF-8: %s",
				read.Quote(texts[i]), read.EncodingAdvice()))
			break
		}
	}
	// With no items, pairs of rows were dropped, and a live learner does not know where a pair starts.
	if s.Items == 0 && s.Rules.Duplicates == read.DropDuplicates && !s.Rules.KeepsRetries {
		s.Rules.Duplicates = ""
	}
	l.Summary = *s
}

// lookAlikes finds two ids that a person would take for one, like "Ann" and "ann".
func lookAlikes(ids []string) (a, b string, found bool) {
	if !slices.ContainsFunc(ids, func(id string) bool { _, digits := read.ParseDigits(id); return !digits }) {
		return "", "", false
	}
	seen := make(map[string]string, len(ids))
	for _, id := range ids {
		if !utf8.ValidString(id) {
			continue
		}
		words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(id)), func(c rune) bool {
			return c == ' ' || !unicode.IsPrint(c)
		})
		key := strings.TrimSuffix(strings.TrimSuffix(strings.Join(words, " "), ".0"), ".")
		if other, twice := seen[key]; twice {
			return other, id, true
		}
		seen[key] = id
	}
	return "", "", false
}

func (s *Summary) nameSkill(id, name string) {
	if s.SkillNames == nil {
		s.SkillNames = map[string]string{}
	}
	s.SkillNames[id] = name
}

func (s *Summary) countMerges(m *merger) {
	for reason, n := range map[Reason]int{SkillRow: m.skillRows, Duplicate: m.duplicates} {
		if n > 0 {
			s.Merged[reason] = n
		}
	}
	s.LikeSkillRows = m.unmerged
}

// count measures a finished log.
func (s *Summary) count(l *Log) {
	s.Learners, s.Skills, s.Items, s.Answers = len(l.Learners), len(l.Skills), len(l.Items), l.Len()
	var outcomes [Unanswered + 1]int
	for answer, outcome := range l.Outcome {
		outcomes[outcome]++
		if skills := len(l.SkillsOf(answer)); skills == 0 {
			s.WithoutSkill++
		} else if skills > 1 {
			s.MultiSkill++
		}
		if l.Item != nil && l.Item[answer] == None {
			s.WithoutItem++
		}
	}
	s.Unanswered = outcomes[Unanswered]
	s.ShareCorrect = float64(outcomes[Right]) / float64(max(outcomes[Right]+outcomes[Wrong], 1))

	lengths := make([]int, s.Learners)
	for learner := range lengths {
		lengths[learner] = int(l.Start[learner+1] - l.Start[learner])
	}
	slices.Sort(lengths)
	s.History = Lengths{lengths[0], lengths[(s.Learners-1)/2], float64(s.Answers) / float64(s.Learners),
		lengths[s.Learners-1]}
}

func (b *Builder) leak() Leak {
	const tolerated = 0.01 // of answers that look like rows of the one before
	switch s := &b.summary; {
	case s.Protocol == Paper:
		return LeakKept
	case s.Items == 0, s.WithoutItem > 0, b.rowsUnclear, float64(s.LikeSkillRows) > tolerated*float64(s.Answers):
		return LeakUnknown
	}
	return LeakUndone
}
