package data

import (
	"cmp"
	"fmt"
	"strings"

	"cldkt-gpu/data/internal/format"
)

// Options says how to read a log. The zero value recognises everything from the content.
type Options struct {
	Protocol Protocol // Answers when empty
	Format   string   // one of Formats
	Sheet    string   // of a workbook
	// Columns maps one of Roles to a column's name, to several joined by "+", or to "none" to do
	// without it.
	Columns map[string]string
	// KeepUnanswered keeps rows with an empty outcome, as Unanswered.
	KeepUnanswered bool
	// KeepAnswerIDs asks for Log.AnswerID, and MapRows for Log.RowAnswer.
	KeepAnswerIDs, MapRows bool
	// Spelling holds the user's own choices. They win over everything else.
	Spelling Spelling
	// Rules are the user's own too.
	Rules Rules
	// Trained describes the log that a model was trained on. Its protocol is the default, and its columns,
	// spelling and rules settle what a small file of the same kind cannot show by itself.
	Trained *Summary
}

// Spelling is how cells are written. An empty field is decided from the content.
type Spelling = format.Spelling

// Rules say what a file cannot show of itself: which rows are answers, what is right, and how tables fit together.
type Rules = format.Rules

// SplitWords cuts a list of values at its commas. Quotes keep a comma within a value.
func SplitWords(list string) []string { return format.SplitWords(list) }

// Formats lists the values of Options.Format.
func Formats() []string { return format.Formats() }

// Roles lists the keys of Options.Columns.
func Roles() []string { return format.Roles() }

// TimeUnits lists the values of Spelling.TimeUnit.
func TimeUnits() []string { return format.TimeUnits() }

// trained is Trained, or an empty summary.
func (o Options) trained() *Summary { return cmp.Or(o.Trained, &Summary{}) }

func (o Options) protocol() (Protocol, error) {
	protocol := cmp.Or(Protocol(strings.ToLower(strings.TrimSpace(string(o.Protocol)))), o.trained().Protocol, Answers)
	if protocol != Answers && protocol != Paper {
		return "", fmt.Errorf("--protocol %s: choose one of %s, %s", format.Quote(string(protocol)), Answers, Paper)
	}
	return protocol, nil
}

func (o Options) forCells() format.Options {
	return format.Options{Format: o.Format, Sheet: o.Sheet, Columns: o.Columns, KeepUnanswered: o.KeepUnanswered,
		KeepAnswerIDs: o.KeepAnswerIDs, MapRows: o.MapRows, Spelling: o.Spelling, Trained: o.trained().Habits, Rules: o.Rules}
}
