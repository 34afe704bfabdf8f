package data

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// describe completes the summary and gives it to the log.
func (c *collector) describe(l *Log) {
	s := &c.summary
	s.Format, s.Columns = c.layout.format.name, c.columnsUsed()
	s.HasTime, s.HasFolds, s.RelativeTimes = l.Time != nil, l.Fold != nil, c.clock.relative
	s.Spelling.TimeUnit, s.Spelling.DateOrder, s.Spelling.PassScore = c.clock.unit, c.clock.order, c.grader.pass
	s.PartialScores = c.grader.partial
	s.count(l)
	s.Leak, s.Checksum = c.leak(), l.checksum()

	s.Notes = append(s.Notes, c.layout.notes...)
	if c.clock.unitAssumed {
		s.Notes = append(s.Notes, fmt.Sprintf("the times are not dates, so their unit is taken to be %q; "+
			"for another, give --time-unit s, ms, us or ns", c.clock.unit))
	}
	if s.ItemsAsSkills && c.layout.format.name == "riiid" {
		s.Notes = append(s.Notes, "Riiid's skills are in its questions.csv: give that file too")
	}
	if c.layout.format.numbered && c.options.Trained == nil {
		s.Notes = append(s.Notes, "the file has no learner ids, so each record is a learner; "+
			"one whose history was cut into several records can fall on both sides of a split")
	}
	for _, ids := range [][]string{l.Learners, l.Skills} {
		if a, b, found := lookAlikes(ids); found {
			s.Notes = append(s.Notes, fmt.Sprintf("the ids %s and %s look alike, but are spelled differently and so kept apart", quote(a), quote(b)))
		}
	}
	l.Summary = *s
}

func (c *collector) columnsUsed() map[string]string {
	columns := map[string]string{}
	for r := range roleCount {
		switch {
		case r == skillRole && c.questionsLayout != nil:
			columns[r.String()] = c.questionsLayout.name(r)
		case c.layout.refused[r]:
			columns[r.String()] = none
		case r == orderRole && !c.hasOrder:
		case c.layout.has(r):
			columns[r.String()] = c.layout.name(r)
		}
	}
	return columns
}

// lookAlikes finds two ids that a person would take for one, like "Ann" and "ann", or 7 and 7.0.
func lookAlikes(ids []string) (a, b string, found bool) {
	if !slices.ContainsFunc(ids, func(id string) bool { _, digits := parseDigits(id); return !digits }) {
		return "", "", false
	}
	seen := make(map[string]string, len(ids))
	for _, id := range ids {
		if !utf8.ValidString(id) {
			continue
		}
		words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(id)), func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) })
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

func (s *Summary) countMerges(m merger) {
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
	s.History = Lengths{lengths[0], lengths[(s.Learners-1)/2], float64(s.Answers) / float64(s.Learners), lengths[s.Learners-1]}
}

func (c *collector) leak() Leak {
	const tolerated = 0.01 // of answers that look like rows of the one before
	switch s := &c.summary; {
	case s.Protocol == Paper:
		return LeakKept
	case s.Items == 0, s.WithoutItem > 0, c.rowsUnclear, float64(s.LikeSkillRows) > tolerated*float64(s.Answers):
		return LeakUnknown
	}
	return LeakUndone
}

// checksum covers the learners' ids, folds and histories. It is the same however a file spells
// them or interleaves its learners, so equal checksums do not promise equal numbering.
func (l *Log) checksum() string {
	skills, items, learners := hashIDs(l.Skills), hashIDs(l.Items), hashIDs(l.Learners)
	sets := make([]uint64, len(l.SetStart)) // shifted by one, to make room for None
	for set := range len(l.SetStart) - 1 {
		for _, skill := range l.SetSkills[l.SetStart[set]:l.SetStart[set+1]] {
			sets[set+1] += skills[skill]
		}
	}
	const flushAt = 4096
	var sum uint64
	digest, text := sha256.New(), make([]byte, 0, 2*flushAt)
	for learner, id := range learners {
		digest.Reset()
		text = binary.LittleEndian.AppendUint64(text[:0], id)
		if l.Fold != nil {
			text = append(text, l.Fold[learner])
		}
		for answer := l.Start[learner]; answer < l.Start[learner+1]; answer++ {
			text = binary.LittleEndian.AppendUint64(append(text, l.Outcome[answer]), sets[l.SkillSet[answer]+1])
			if l.Item != nil && l.Item[answer] != None {
				text = binary.LittleEndian.AppendUint64(text, items[l.Item[answer]])
			}
			if l.Time != nil {
				text = binary.LittleEndian.AppendUint64(text, uint64(l.Time[answer]))
			}
			if len(text) > flushAt {
				digest.Write(text)
				text = text[:0]
			}
		}
		digest.Write(text)
		sum += binary.LittleEndian.Uint64(digest.Sum(text[:0]))
	}
	return fmt.Sprintf("%016x", sum)
}

func hashIDs(ids []string) []uint64 {
	hashes := make([]uint64, len(ids))
	for i, id := range ids {
		sum := sha256.Sum256([]byte(norm.NFC.String(id)))
		hashes[i] = binary.LittleEndian.Uint64(sum[:])
	}
	return hashes
}
