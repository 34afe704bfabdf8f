package data

import (
	"slices"
	"time"

	"cldkt-gpu/data/internal/read"
)

// maxOpen is the most answers of one moment that a live row is matched against.
const maxOpen = 256

// Tail is the end of a history that arrives a row at a time. It merges rows into answers as a Builder does.
type Tail struct {
	Answers []Answer
	// Open is where the answers start that a later row may still join: those of the latest moment.
	Open int
	// LastSkills are those of the latest row, sorted.
	LastSkills []string
}

// Add takes in a row that Spell gave, under the rules of the log that s describes. It returns the
// position of the answer that is new or changed, or len(t.Answers) if the row repeats one.
func (t *Tail) Add(s *Summary, row Answer) (changed int) {
	if !s.HasTime {
		row.Time = time.Time{}
	}
	lastSkills, end := t.LastSkills, len(t.Answers)
	t.LastSkills = slices.Sorted(slices.Values(row.Skills))
	dated, sameMoment := !row.Time.IsZero(), end > 0 && t.Answers[end-1].Time.UnixMilli() == row.Time.UnixMilli()

	i := end - 1
	for sameMoment && i >= t.Open && (t.Answers[i].Item != row.Item || t.Answers[i].Correct != row.Correct) {
		i--
	}
	if sameMoment && i >= t.Open && s.Protocol == Answers {
		answer, adjacent := &t.Answers[i], i == end-1
		added := slices.DeleteFunc(slices.Clone(row.Skills), func(skill string) bool {
			return slices.Contains(answer.Skills, skill)
		})
		repeatsLast := adjacent && slices.Equal(t.LastSkills, lastSkills)
		e := encounter{
			sameFineTime: dated && !s.CoarseTimes && read.HasTimeOfDay(row.Time.UnixMilli()),
			hasItem:      row.Item != "", dated: dated, adjacent: adjacent,
			otherSkills: row.Item != "" && len(row.Skills) > 0 && len(answer.Skills) > 0 && !repeatsLast,
			addsSkill:   len(added) > 0,
			isCopy:      repeatsLast && s.Rules.Duplicates == read.DropDuplicates && !s.Rules.KeepsRetries,
		}
		switch {
		case e.verdict() == "" || len(answer.Skills)+len(added) > MaxSkillsPerAnswer:
		case e.addsSkill:
			answer.Skills = slices.Concat(answer.Skills, added)
			return i
		default:
			return end
		}
	}
	if !dated || !sameMoment || end-t.Open == maxOpen {
		t.Open = end
	}
	t.Answers = append(t.Answers, row)
	return end
}

// Trim forgets the answers that no row can join any more.
func (t *Tail) Trim() {
	if t.Open > 0 {
		t.Answers, t.Open = slices.Clone(t.Answers[t.Open:]), 0
	}
}
