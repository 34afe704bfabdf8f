package data

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"cldkt-gpu/data/internal/read"
)

// skillSets numbers the distinct sets of skills.
type skillSets struct {
	skills  vocabulary
	sets    [][]int32
	numbers map[string]int32
	unions  map[[2]int32]int32
}

func newSkillSets(rules read.IDRules) *skillSets {
	return &skillSets{skills: newVocabulary("skills", MaxSkills, rules), numbers: map[string]int32{},
		unions: map[[2]int32]int32{}}
}

func (s *skillSets) ofNames(names []string) (_ int32, err error) {
	set := make([]int32, len(names))
	for i, name := range names {
		if set[i], err = s.skills.number(name); err != nil {
			return None, err
		}
	}
	return s.number(set)
}

func (s *skillSets) number(set []int32) (int32, error) {
	slices.Sort(set)
	set = slices.Compact(set)
	if len(set) == 0 {
		return None, nil
	}
	if len(set) > MaxSkillsPerAnswer {
		return None, fmt.Errorf("an answer with the skill %s has more skills than the limit of %d",
			read.Quote(s.skills.names[set[0]]), MaxSkillsPerAnswer)
	}
	var key []byte
	for _, skill := range set {
		key = binary.LittleEndian.AppendUint32(key, uint32(skill))
	}
	n, known := s.numbers[string(key)]
	if !known {
		n = int32(len(s.sets))
		s.sets = append(s.sets, set)
		s.numbers[string(key)] = n
	}
	return n, nil
}

// holds reports whether a set has every skill of another.
func (s *skillSets) holds(set, other int32) bool {
	return other == None || set != None && !slices.ContainsFunc(s.sets[other], func(skill int32) bool {
		return !slices.Contains(s.sets[set], skill)
	})
}

func (s *skillSets) union(a, b int32) (n int32, err error) {
	if a == b || a == None || b == None {
		return max(a, b), nil
	}
	n, known := s.unions[[2]int32{a, b}]
	if !known {
		n, err = s.number(slices.Concat(s.sets[a], s.sets[b]))
		s.unions[[2]int32{a, b}] = n
	}
	return n, err
}

// store gives a log the sets and skills that its answers use.
func (s *skillSets) store(l *Log) {
	l.SetStart, l.written.skills = []int32{0}, s.skills.written
	for _, set := range renumber(l.SkillSet, len(s.sets)) {
		l.SetSkills = append(l.SetSkills, s.sets[set]...)
		l.SetStart = append(l.SetStart, int32(len(l.SetSkills)))
	}
	l.Skills = pick(s.skills.names, renumber(l.SetSkills, len(s.skills.names)))
}

// skillTable gives a row's set of skills: from its own cell or, where items are skills, from its item.
type skillTable struct {
	*skillSets
	byCell, byItem []int32
}

func (t skillTable) of(cell, item int32) int32 {
	switch {
	case cell != None:
		return t.byCell[cell]
	case item != None && t.byItem != nil:
		return t.byItem[item]
	}
	return None
}

func (b *Builder) splitSkills() (t skillTable, err error) {
	t.skillSets = newSkillSets(b.survey.Schema.IDs)
	t.skills.trusts = b.survey.IsExport
	trained, hasSkills := b.trained, len(b.skillCells.names) > 0
	switch {
	case !hasSkills && b.item.Len() == 0:
		return t, errors.New("no row has a skill or an item")
	case b.item.Len() > 0 && (trained.ItemsAsSkills || !hasSkills && trained.Skills == 0):
		b.summary.ItemsAsSkills = true
		b.skillCell.Release()
		t.byItem, err = t.ofCells(b.items.written.of(b.items.names), func(item string) []string {
			return []string{item}
		})
		return t, err
	}
	separator := b.survey.ConcludeSeparator(b.skillCells.names)
	split := func(cell string) []string { return b.survey.Schema.IDs.SplitSkills(cell, separator) }
	if t.byCell, err = t.ofCells(b.skillCells.names, split); err != nil {
		return t, err
	}
	for cell, name := range b.cellNames {
		if set := t.byCell[cell]; name != "" && set != None && len(t.sets[set]) == 1 {
			b.summary.nameSkill(t.skills.names[t.sets[set][0]], name)
		}
	}
	for _, skill := range t.skills.names {
		if name, named := b.survey.SkillNames[ID(skill)]; named {
			b.summary.nameSkill(skill, name)
		}
	}
	return t, nil
}

func (t skillTable) ofCells(cells []string, split func(string) []string) (sets []int32, err error) {
	for _, cell := range cells {
		set, err := t.ofNames(split(cell))
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}
