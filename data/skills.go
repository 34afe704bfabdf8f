package data

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

const (
	// columnSeparator joins the skills that a row gives in several columns.
	columnSeparator   = "\x1f"
	dataShopSeparator = "~~"
)

// inferSeparator finds what stands between the skills of a cell, from all the distinct cells. It
// returns "" when no cell could be a list, and a doubt when cells are kept whole that may be lists.
func inferSeparator(cells []string) (separator, doubt string) {
	whole := map[string]bool{}
	for _, cell := range cells {
		if _, isList := bracketedList(cell); !isList {
			for part := range strings.SplitSeq(cell, columnSeparator) {
				whole[part] = true
			}
		}
	}
	for _, candidate := range []string{dataShopSeparator, "|", ";", ",", "_", " "} {
		e := weigh(whole, candidate)
		if e.lists == 0 {
			continue
		}
		// Codes like 2_1 and 2_2 all have the same length, or repeat a number; lists do not.
		numberLists := e.allNumbers && e.lengthsDiffer && !e.repeats
		// These two are rare in names, so it is enough that their parts are skills elsewhere.
		nameLists := (candidate == "|" || candidate == ";") && 2*e.withKnownPart >= e.lists
		if candidate == dataShopSeparator || numberLists || nameLists {
			return candidate, ""
		}
		separator = none
		if doubt == "" && (e.allNumbers || candidate == "|" || candidate == ";" || 2*e.allPartsKnown >= e.lists) {
			doubt = fmt.Sprintf("a cell like %s is read as one skill; if it is a list, give --skill-separator '%s'", quote(e.example), candidate)
		}
	}
	return separator, doubt
}

// evidence is how the cells look when split at one separator.
type evidence struct {
	lists, withKnownPart, allPartsKnown int
	allNumbers, lengthsDiffer, repeats  bool
	example                             string
}

func weigh(cells map[string]bool, separator string) evidence {
	e, length := evidence{allNumbers: true}, 0
	for cell := range cells {
		parts := splitTrimmed(cell, separator)
		e.lengthsDiffer = e.lengthsDiffer || length != 0 && length != len(parts)
		length = len(parts)
		known := 0
		for _, part := range parts {
			_, digits := parseDigits(part)
			e.allNumbers = e.allNumbers && digits
			if cells[part] {
				known++
			}
		}
		if length < 2 {
			continue
		}
		e.lists++
		e.withKnownPart += min(known, 1)
		e.allPartsKnown += known / length
		slices.Sort(parts)
		e.repeats = e.repeats || len(slices.Compact(parts)) < length
		if e.example == "" || cell < e.example {
			e.example = cell
		}
	}
	return e
}

func splitTrimmed(text, separator string) (parts []string) {
	for part := range strings.SplitSeq(text, separator) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// splitCell returns the names of a cell's skills.
func splitCell(cell, separator string) (names []string) {
	for part := range strings.SplitSeq(cell, columnSeparator) {
		if list, isList := bracketedList(part); isList {
			names = append(names, list...)
		} else if separator == "" || separator == none {
			names = append(names, part)
		} else {
			names = append(names, splitTrimmed(part, separator)...)
		}
	}
	return slices.DeleteFunc(names, isMissing)
}

// skillSets numbers the distinct sets of skills.
type skillSets struct {
	skills  vocabulary
	sets    [][]int32
	numbers map[string]int32
	unions  map[[2]int32]int32
}

func newSkillSets() *skillSets {
	return &skillSets{skills: newVocabulary("skills", MaxSkills), numbers: map[string]int32{}, unions: map[[2]int32]int32{}}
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
			quote(s.skills.names[set[0]]), MaxSkillsPerAnswer)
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
	l.SetStart = []int32{0}
	for _, set := range renumber(l.SkillSet, len(s.sets)) {
		l.SetSkills = append(l.SetSkills, s.sets[set]...)
		l.SetStart = append(l.SetStart, int32(len(l.SetSkills)))
	}
	l.Skills = pick(s.skills.names, renumber(l.SetSkills, len(s.skills.names)))
}
