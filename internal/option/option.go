// Package option lets a message name an option without knowing how its reader sets one. A library writes its own
// name for the option in braces, as in "give {PassScore} 1". A program with flags replaces Spell.
package option

import (
	"fmt"
	"regexp"
)

// Spell gives an option's name as the reader would type it. Replace it before any message is made.
var Spell = func(name string) string { return name }

var inBraces = regexp.MustCompile(`\{[A-Za-z]+\}`)

// Sprintf spells the options in the format alone, so that a user's text among the arguments stays as it is.
func Sprintf(format string, args ...any) string { return fmt.Sprintf(spelled(format), args...) }

// Errorf is Sprintf for an error.
func Errorf(format string, args ...any) error { return fmt.Errorf(spelled(format), args...) }

func spelled(format string) string {
	return inBraces.ReplaceAllStringFunc(format, func(name string) string { return Spell(name[1 : len(name)-1]) })
}
