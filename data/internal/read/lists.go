package read

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	quotedElement = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`
	plainElement  = `-?[\d.]+|` + quotedElement
	anyElement    = plainElement + `|None|null|nan|NaN|NA`
	// arrayElement may be a bare word: PostgreSQL quotes only those that hold a space or a special sign.
	arrayElement = quotedElement + `|[^\s,{}"'\\]+`
)

// listStyle is a way to write a list. The whole's first group holds the elements.
type listStyle struct{ whole, element *regexp.Regexp }

func newListStyle(open, element, between, end string) listStyle {
	return listStyle{
		regexp.MustCompile(`^` + open + `\s*((?:(?:` + element + `)(?:` + between + `(?:` + element + `))*)?)` +
			end + `$`),
		regexp.MustCompile(element),
	}
}

var (
	// listStyles starts with the only one of ExactIDs.
	listStyles = []listStyle{
		newListStyle(`\[`, plainElement, `[\s,]+`, `\s*\]`),
		newListStyle(`(?:array\()?\[`, anyElement, `[\s,]+`, `[\s,]*\](?:,\s*dtype=[^)]*)?\)?`), // Python and NumPy
		newListStyle(`(?:c|set|frozenset)?\(`, anyElement, `\s*,\s*`, `[\s,]*\)`),               // tuples, and R
		newListStyle(`(?:frozenset\()?\{`, anyElement, `\s*,\s*`, `\s*\}\)?`),                   // sets
		newListStyle(`\{`, arrayElement, `,`, `\}`),                                             // PostgreSQL
	}
	numpyScalar = regexp.MustCompile(`np\.\w+\((` + anyElement + `)\)`)
)

// List splits a cell that is a list as programs write one. A missing element is "".
func (rules IDRules) List(cell string) ([]string, bool) {
	if cell == "" || !strings.ContainsAny(cell[len(cell)-1:], "])}") {
		return nil, false
	}
	styles := listStyles[:1]
	if rules == TidyIDs {
		styles, cell = listStyles, numpyScalar.ReplaceAllString(cell, "$1")
	}
	for _, style := range styles {
		match := style.whole.FindStringSubmatch(cell)
		// A tuple of one has a comma, so (3) is a name.
		if match == nil || cell[0] == '(' && match[1] != "" && !strings.Contains(cell, ",") {
			continue
		}
		list := style.element.FindAllString(match[1], -1)
		for i, element := range list {
			list[i] = unquote(element)
		}
		return list, true
	}
	return nil, false
}

// goEscapes takes out the two escapes of Python and JSON that Go lacks.
var goEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\/`, `/`)

func unquote(element string) string {
	if element == "None" {
		return ""
	} else if element[0] != '"' && element[0] != '\'' {
		return element
	}
	inner := element[1 : len(element)-1]
	if unquoted, err := strconv.Unquote(`"` + goEscapes.Replace(inner) + `"`); err == nil &&
		strings.Contains(inner, `\`) {
		return unquoted
	}
	return inner
}
