package data

import (
	"cmp"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"
	"cldkt-gpu/internal/option"
)

// Options says how to read a log. The zero value recognises everything from the content.
type Options struct {
	Protocol Protocol // Answers when empty
	Format   string   // one of Formats
	Sheet    string   // of a workbook
	// Columns maps one of Roles to a column's name, to several joined by "+", or to "none" to do
	// without it.
	Columns map[string]string
	// Spelling and Rules hold the user's own choices. They win over what is remembered or guessed.
	Spelling Spelling
	Rules    Rules
	// Schema, if set, is obeyed in place of the five fields above, and nothing is guessed.
	Schema *Schema
	// Trained describes the log that a model was trained on. Its protocol is the default, and its schema
	// settles what a small file of the same kind cannot show by itself.
	Trained *Summary

	// KeepUnanswered keeps rows with an empty outcome, as Unanswered.
	KeepUnanswered bool
	// KeepAnswerIDs asks for Log.AnswerID, and MapRows for Log.RowAnswer.
	KeepAnswerIDs, MapRows bool
}

// Schema says what a log's cells mean: its columns, what is right, its clock, its filters and how ids are spelled.
type Schema = read.Schema

// Spelling is how cells are written. An empty field is decided from the content.
type Spelling = read.Spelling

// Rules say what a file cannot show of itself: which rows are answers, what is right, and how tables fit together.
type Rules = read.Rules

// SplitWords cuts a list of values at its commas. Quotes keep a comma within a value.
func SplitWords(list string) []string { return read.SplitWords(list) }

// Formats lists the values of Options.Format.
func Formats() []string { return sniff.Formats() }

// Roles lists the keys of Options.Columns.
func Roles() []string { return sniff.Roles() }

// TimeUnits lists the values of Spelling.TimeUnit.
func TimeUnits() []string { return read.TimeUnits() }

// trained is Trained, or an empty summary.
func (o Options) trained() *Summary { return cmp.Or(o.Trained, &Summary{}) }

func (o Options) protocol() (Protocol, error) {
	given := Protocol(strings.ToLower(strings.TrimSpace(string(o.Protocol))))
	protocol := cmp.Or(given, o.trained().Protocol, Answers)
	if protocol != Answers && protocol != Paper {
		return "", option.Errorf("{Protocol} %s: choose one of %s, %s", read.Quote(string(protocol)), Answers, Paper)
	}
	return protocol, nil
}

func (o Options) wishes() (sniff.Wishes, error) {
	w := sniff.Wishes{KeepUnanswered: o.KeepUnanswered, KeepAnswerIDs: o.KeepAnswerIDs, MapRows: o.MapRows}
	if o.Schema != nil {
		w.Given, w.Complete = *o.Schema, true
	} else {
		w.Given = Schema{Format: o.Format, Sheet: o.Sheet, Columns: o.Columns, Spelling: o.Spelling, Rules: o.Rules}
		w.Remembered = o.trained().Schema
	}
	return w.Checked()
}
