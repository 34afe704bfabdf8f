package data

import (
	"encoding/binary"
	"fmt"
	"slices"

	"cldkt-gpu/data/internal/format"
)

// skillSets numbers the distinct sets of skills.
type skillSets struct {
	skills  vocabulary
	sets    [][]int32
	numbers map[string]int32
	unions  map[[2]int32]int32
}

func newSkillSets(rules format.IDRules) *skillSets {
	return &skillSets{skills: newVocabulary("skills", MaxSkills, rules), numbers: map[string]int32{}, unions: map[[2]int32]int32{}}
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
			format.Quote(s.skills.names[set[0]]), MaxSkillsPerAnswer)
	}
	var key []byte
	for _, skill := range set {
		key = binary.LittleEndian.AppendUint32(key, uint32(skill))
	}
	n, known := s.numbers[string(key)]
	if !known {
		n, s.sets = int32(len(s.sets)), append(s.sets, set)
		s.numbers[string(key)] = n
	}
	return n, nil
}

// holds reports whether a set has every skill of another.
func (s *skillSets) holds(set, other int32) bool {
	return other == None || set != None && !slices.ContainsFunc(s.sets[other], func(skill int32) bool { return !slices.Contains(s.sets[set], skill) })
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
