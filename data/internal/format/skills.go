package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// ColumnSeparator joins the skills that a row gives in several columns.
	ColumnSeparator   = "\x1f"
	dataShopSeparator = "~~"
)

// separators are those that are found without being named, the surest first.
var separators = []string{dataShopSeparator, "|", ";", ",", "_", " "}

// inferSeparator finds what stands between the skills of a cell, from all the distinct cells. It
// returns "" when no cell could be a list, and a doubt when cells are kept whole that may be lists.
func (rules IDRules) inferSeparator(cells []string) (separator, doubt string) {
	whole := map[string]bool{}
	for _, cell := range cells {
		if _, isList := rules.list(cell); !isList {
			for part := range strings.SplitSeq(cell, ColumnSeparator) {
				if rules == ExactIDs || !rules.isNoSkill(part) {
					whole[rules.Respell(part)] = true
				}
			}
		}
	}
	for _, candidate := range separators {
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
		separator = None
		if doubt == "" && (e.allNumbers || candidate == "|" || candidate == ";" || 2*e.allPartsKnown >= e.lists) {
			doubt = fmt.Sprintf("a cell like %s is read as one skill; if it is a list, give --skill-separator '%s'", Quote(e.example), candidate)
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
			_, digits := ParseDigits(part)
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

// separatorIn judges one cell by itself. It serves a model whose own skills held none of the
// separators, so that a cell means the same in any file and in a live answer.
func separatorIn(cell string) string {
	for _, candidate := range separators {
		if !strings.Contains(cell, candidate) {
			continue
		}
		e := weigh(map[string]bool{cell: true}, candidate)
		if e.lists > 0 && (candidate == dataShopSeparator || candidate == "|" || candidate == ";" || e.allNumbers && !e.repeats) {
			return candidate
		}
	}
	return ""
}

// SplitSkills returns the names of a cell's skills. With no separator, not even None, each part shows its own.
func (rules IDRules) SplitSkills(cell, separator string) (names []string) {
	for part := range strings.SplitSeq(cell, ColumnSeparator) {
		if list, isList := rules.list(part); isList {
			names = append(names, list...)
		} else if between := cmp.Or(separator, separatorIn(part), None); between == None {
			names = append(names, part)
		} else {
			names = append(names, strings.Split(part, between)...)
		}
	}
	for i, name := range names {
		names[i] = trim(name)
	}
	return slices.DeleteFunc(names, rules.isNoSkill)
}
