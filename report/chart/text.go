package chart

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Printable replaces what neither XML nor a reader can take: control characters, and bytes that are
// not UTF-8.
func Printable(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r) && unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Noncharacter_Code_Point, r):
			return unicode.ReplacementChar
		}
		return r
	}, name)
}

// Distinct makes names printable, and numbers any that would then read like another.
func Distinct(names []string) []string {
	distinct, uses := make([]string, len(names)), make(map[string]int, len(names))
	for _, name := range names {
		uses[Printable(name)] = 0
	}
	for i, name := range names {
		name = Printable(name)
		for distinct[i] = name; ; {
			uses[name]++
			if uses[name] == 1 {
				break
			}
			distinct[i] = name + " #" + strconv.Itoa(uses[name])
			if _, taken := uses[distinct[i]]; !taken {
				break
			}
		}
	}
	return distinct
}

// Labels fits names to about so many columns, and keeps what tells them apart.
func Labels(names []string, columns int) []string { return Distinct(abridge(names, columns)) }

// abridge shortens each name. Those that then look alike give their room to the stretch in which they differ.
func abridge(names []string, columns int) []string {
	const context = 9 // the fewest columns for the start that they share
	labels, alike := make([]string, len(names)), map[string][]int{}
	for i, name := range names {
		labels[i] = shorten(name, columns)
		alike[labels[i]] = append(alike[labels[i]], i)
	}
	for _, group := range alike {
		if len(group) == 1 || columns < 2*context {
			continue
		}
		spelled := make([][]string, len(group))
		for j, i := range group {
			spelled[j] = letters(Printable(names[i]))
		}
		head, tail := sharedEnds(spelled)
		stretches := make([]string, len(group))
		for j, name := range spelled {
			stretches[j] = strings.Join(name[head:len(name)-tail], "")
		}
		if slices.Min(stretches) == slices.Max(stretches) {
			continue
		}
		stretches, room := abridge(stretches, columns-context-1), columns
		for _, stretch := range stretches {
			room = min(room, columns-2-uniseg.StringWidth(stretch))
		}
		before, after := strings.Join(spelled[0][:head], ""), ""
		if start := within(spelled[0][:head], room); start < head {
			before = strings.Join(spelled[0][:start], "") + "…"
		}
		if tail > 0 {
			after = "…"
		}
		for j, stretch := range stretches {
			labels[group[j]] = before + stretch + after
		}
	}
	return labels
}

// sharedEnds counts the letters that all names start with and end with, short of a word that differs.
func sharedEnds(names [][]string) (head, tail int) {
	const longestWord = 8
	shortest := slices.MinFunc(names, func(a, b []string) int { return len(a) - len(b) })
	shared := func(most int, letter func(name []string, i int) string) int {
		n := 0
		differs := func(name []string) bool { return letter(name, n) != letter(shortest, n) }
		for n < most && !slices.ContainsFunc(names, differs) {
			n++
		}
		// A lone number or letter needs the word beside it too, as in "step 7".
		for i := max(0, n-longestWord); i < n; i++ {
			if letter(shortest, i) == " " {
				return i + 1
			}
		}
		return n
	}
	head = shared(len(shortest), func(name []string, i int) string { return name[i] })
	return head, shared(len(shortest)-head, func(name []string, i int) string { return name[len(name)-1-i] })
}

// shorten cuts out the middle of a long name, since related names tend to differ at one end.
func shorten(name string, columns int) string {
	name = Printable(name)
	if len(name) <= columns || uniseg.StringWidth(name) <= columns {
		return name
	}
	forwards := letters(name)
	backwards := slices.Clone(forwards)
	slices.Reverse(backwards)
	return strings.Join(forwards[:within(forwards, columns/2)], "") + "…" +
		strings.Join(forwards[len(forwards)-within(backwards, (columns-1)/2):], "")
}

func letters(name string) (list []string) {
	for graphemes := uniseg.NewGraphemes(name); graphemes.Next(); {
		list = append(list, graphemes.Str())
	}
	return list
}

// within counts the first letters that fit in so many columns.
func within(letters []string, columns int) int {
	for i, letter := range letters {
		columns -= uniseg.StringWidth(letter)
		if columns < 0 {
			return i
		}
	}
	return len(letters)
}

// fitted fits names to an axis or a key. The font that lays the figure out has no Chinese or other wide
// letters and measures each a space too narrow, so spaces make up for it.
func fitted(names []string) []string {
	labels := Labels(names, 36)
	for i, label := range labels {
		labels[i] += strings.Repeat(" ", max(0, uniseg.StringWidth(label)-uniseg.GraphemeClusterCount(label)))
	}
	return labels
}
