package sniff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
)

// format describes a kind of log. To add a table of another system, add an entry to formats.
type format struct {
	name string
	// signature lists the columns that together identify the format. Without one, and without lines or
	// questions, the format is used only when asked for.
	signature []string
	// columns gives, by role, names to try before the usual ones, and learner those to try after them.
	// "a+b" joins two columns, and "a|b" is the first that is filled.
	columns byRole
	learner []string
	// numbered says that learners have no ids and are told apart by their place in the file.
	numbered bool
	// schema holds the format's own Spelling, Rules and CoarseTimes.
	schema read.Schema
	// signedScores says that scores run from -1.
	signedScores bool
	// drops leave out the rows that are no answers. One is passed over if its first column is not there.
	drops   []drop
	voiding *voiding

	// questions matches the headings of a wide table's questions. Its groups are the item and any marks.
	questions *regexp.Regexp
	// marksFollow says that a question's scores are in the next column, under its marks.
	marksFollow bool
	// total matches the heading of a row's total. Once that is filled, a question with a dash was skipped.
	total *regexp.Regexp

	// lines is set for a file with several lines for each learner, and namedLines for one whose header names them.
	lines      *read.Lines
	namedLines *regexp.Regexp
	// lists is set where a row is a learner, with a list in each cell. It names any that have no role.
	lists []string
}

type byRole = map[read.Role][]string

// voiding is a read.Voiding whose columns go by name.
type voiding struct {
	when, outranks condition
	id, target     string
}

// matches reports whether a header identifies the format.
func (f *format) matches(s *shape) bool {
	if f.questions != nil && !slices.ContainsFunc(s.header.names, f.questions.MatchString) {
		return false
	}
	return (f.signature != nil || f.questions != nil) && s.header.hasAll(f.signature)
}

func (f *format) isPlain() bool { return f == anyTable || f == wideTable }

func (f *format) isLines() bool { return f.lines != nil || f.namedLines != nil }

// linesNamedIn reads a header like "user_id,seq_len;question_seq,correctness_seq", or returns nil.
func (f *format) linesNamedIn(row []string) *read.Lines {
	match := f.namedLines.FindStringSubmatch(strings.ReplaceAll(strings.Join(row, ","), " ", ""))
	if match == nil {
		return nil
	}
	lines := &read.Lines{Format: f.name, OneToALine: true, Lists: strings.Split(match[2], ",")}
	for name := range strings.SplitSeq(match[1], ",") {
		meaning := map[string]string{"user_id": read.UserCell, "seq_len": read.LengthCell}[strings.ToLower(name)]
		lines.First = append(lines.First, cmp.Or(meaning, name))
	}
	for _, name := range lines.Lists {
		if slices.ContainsFunc(f.columns[read.Correct], sameName(name)) {
			lines.Outcomes = name
			return lines
		}
	}
	return nil
}

// inLines is a format whose learners start with a line of these cells, and then have these lists.
func inLines(name, first, lists string) *format {
	lines := &read.Lines{Format: name, First: strings.Fields(first), Lists: strings.Fields(lists),
		Outcomes: "responses"}
	return &format{name: name, lines: lines, numbered: !slices.Contains(lines.First, read.UserCell)}
}

func (f *format) with(s read.Schema) *format {
	f.schema = s
	return f
}

func timesIn(unit string) read.Schema { return read.Schema{Spelling: read.Spelling{TimeUnit: unit}} }

func skillsAt(separator string) read.Schema {
	return read.Schema{Spelling: read.Spelling{SkillSeparator: separator}}
}
