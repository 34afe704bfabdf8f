package chart

import (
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
		case unicode.IsControl(r) || unicode.Is(unicode.Noncharacter_Code_Point, r):
			return unicode.ReplacementChar
		}
		return r
	}, name)
}

// shorten cuts out the middle of a long name, since related names tend to differ at one end.
func shorten(name string, columns int) string {
	name = Printable(name)
	total := uniseg.StringWidth(name)
	if total <= columns {
		return name
	}
	var head, tail strings.Builder
	passed := 0
	for letters := uniseg.NewGraphemes(name); letters.Next(); passed += letters.Width() {
		if passed+letters.Width() <= columns/2 {
			head.WriteString(letters.Str())
		} else if total-passed < columns/2 {
			tail.WriteString(letters.Str())
		}
	}
	return head.String() + "…" + tail.String()
}

// label fits a name to an axis or a key. The font that lays the figure out has no Chinese or other wide
// letters and measures each a space too narrow, so spaces make up for it.
func (f Frame) label(name string) string {
	name = shorten(name, 26+int(f.Width/30))
	return name + strings.Repeat(" ", max(0, uniseg.StringWidth(name)-uniseg.GraphemeClusterCount(name)))
}
