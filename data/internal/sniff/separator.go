package sniff

import (
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/option"
)

// inferSeparator finds what stands between the skills of a cell, from all the distinct cells. It
// returns "" when no cell could be a list, and a doubt when cells are kept whole that may be lists.
func inferSeparator(rules read.IDRules, cells []string) (separator, doubt string) {
	whole := map[string]bool{}
	for _, cell := range cells {
		if _, isList := rules.List(cell); !isList {
			for part := range strings.SplitSeq(cell, read.ColumnSeparator) {
				if rules == read.ExactIDs || !rules.IsNoSkill(part) {
					whole[rules.Respell(part)] = true
				}
			}
		}
	}
	for _, candidate := range read.Separators {
		e := read.Weigh(whole, candidate)
		if e.Lists == 0 {
			continue
		}
		// Codes like 2_1 and 2_2 all have the same length, or repeat a number; lists do not.
		numberLists := e.AllNumbers && e.LengthsDiffer && !e.Repeats
		// These two are rare in names, so it is enough that their parts are skills elsewhere.
		nameLists := (candidate == "|" || candidate == ";") && 2*e.WithKnownPart >= e.Lists
		if candidate == read.DataShopSeparator || numberLists || nameLists {
			return candidate, ""
		}
		separator = read.None
		if doubt == "" && (e.AllNumbers || candidate == "|" || candidate == ";" || 2*e.AllPartsKnown >= e.Lists) {
			doubt = option.Sprintf("a cell like %s is read as one skill; if it is a list, give {SkillSeparator} '%s'",
				read.Quote(e.Example), candidate)
		}
	}
	return separator, doubt
}
