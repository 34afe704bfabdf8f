package read

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// ColumnSeparator joins the skills that a row gives in several columns.
	ColumnSeparator = "\x1f"
	// DataShopSeparator is in no name, so it always parts skills.
	DataShopSeparator = "~~"
)

// Separators are those that are found without being named, the surest first.
var Separators = []string{DataShopSeparator, "|", ";", ",", "_", " "}

// Evidence is how the cells look when split at one separator.
type Evidence struct {
	Lists, WithKnownPart, AllPartsKnown int
	AllNumbers, LengthsDiffer, Repeats  bool
	Example                             string
}

// Weigh splits each of the cells at a separator.
func Weigh(cells map[string]bool, separator string) Evidence {
	e, length := Evidence{AllNumbers: true}, 0
	for cell := range cells {
		parts := splitTrimmed(cell, separator)
		e.LengthsDiffer = e.LengthsDiffer || length != 0 && length != len(parts)
		length = len(parts)
		known := 0
		for _, part := range parts {
			_, digits := ParseDigits(part)
			e.AllNumbers = e.AllNumbers && digits
			if cells[part] {
				known++
			}
		}
		if length < 2 {
			continue
		}
		e.Lists++
		e.WithKnownPart += min(known, 1)
		e.AllPartsKnown += known / length
		slices.Sort(parts)
		e.Repeats = e.Repeats || len(slices.Compact(parts)) < length
		if e.Example == "" || cell < e.Example {
			e.Example = cell
		}
	}
	return e
}

func splitTrimmed(text, separator string) (parts []string) {
	for part := range strings.SplitSeq(text, separator) {
		part = strings.TrimSpace(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// SeparatorIn judges one cell by itself. It serves a model whose own skills held none of the
// separators, so that a cell means the same in any file and in a live answer.
func SeparatorIn(cell string) string {
	for _, candidate := range Separators {
		if !strings.Contains(cell, candidate) {
			continue
		}
		e := Weigh(map[string]bool{cell: true}, candidate)
		if e.Lists > 0 && (candidate == DataShopSeparator || candidate == "|" || candidate == ";" ||
			e.AllNumbers && !e.Repeats) {
			return candidate
		}
	}
	return ""
}

// SplitSkills returns the names of a cell's skills. With no separator, not even None, each part shows its own.
func (rules IDRules) SplitSkills(cell, separator string) (names []string) {
	for part := range strings.SplitSeq(cell, ColumnSeparator) {
		if list, isList := rules.List(part); isList {
			names = append(names, list...)
		} else if between := cmp.Or(separator, SeparatorIn(part), None); between == None {
			names = append(names, part)
		} else {
			names = append(names, strings.Split(part, between)...)
		}
	}
	for i, name := range names {
		names[i] = trim(name)
	}
	return slices.DeleteFunc(names, rules.IsNoSkill)
}
