// Package texttable writes rows of text for a terminal, Markdown, LaTeX or a spreadsheet.
package texttable

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// Table is a header row, the rows under it, and notes that follow it in every format but CSV.
type Table struct {
	Header []string
	Rows   [][]string
	Notes  []string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Formats holds the ways to write a table, by name.
var Formats = map[string]func(Table) string{"text": Table.Text, "markdown": Table.Markdown, "latex": Table.LaTeX,
	"csv": Table.CSV}

// FormatNames lists Formats for a message.
func FormatNames() string { return strings.Join(slices.Sorted(maps.Keys(Formats)), ", ") }

func (t Table) lines() [][]string { return append([][]string{t.Header}, t.Rows...) }

// Text aligns the columns with spaces.
func (t Table) Text() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, line := range t.lines() {
		fmt.Fprintln(w, strings.Join(line, "\t"))
	}
	w.Flush()
	for _, note := range t.Notes {
		fmt.Fprintln(&b, note)
	}
	return b.String()
}

var markdown = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)

// Markdown writes a pipe table.
func (t Table) Markdown() string {
	var b strings.Builder
	for i, line := range t.lines() {
		fmt.Fprintf(&b, "| %s |\n", join(line, markdown, " | "))
		if i == 0 {
			fmt.Fprintf(&b, "|%s\n", strings.Repeat("---|", len(line)))
		}
	}
	if len(t.Notes) > 0 {
		fmt.Fprintf(&b, "\n%s\n", join(t.Notes, markdown, " "))
	}
	return b.String()
}

var latex = strings.NewReplacer(`\`, `\textbackslash{}`, "%", `\%`, "_", `\_`, "&", `\&`, "#", `\#`, "$", `\$`,
	"{", `\{`, "}", `\}`, "~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "±", `$\pm$`)

// LaTeX writes a table environment that needs no package, with the notes as its caption.
func (t Table) LaTeX() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\\begin{table}\n\\centering\n\\begin{tabular}{%s}\n\\hline\n", strings.Repeat("l", len(t.Header)))
	for i, line := range t.lines() {
		fmt.Fprintf(&b, "%s \\\\\n", join(line, latex, " & "))
		if i == 0 || i == len(t.Rows) {
			b.WriteString("\\hline\n")
		}
	}
	fmt.Fprintf(&b, "\\end{tabular}\n\\caption{%s}\n\\end{table}\n", join(t.Notes, latex, " "))
	return b.String()
}

// CSV writes the header and rows.
func (t Table) CSV() string {
	var b strings.Builder
	_ = csv.NewWriter(&b).WriteAll(t.lines()) // a Builder never fails
	return b.String()
}

func join(cells []string, escape *strings.Replacer, separator string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escape.Replace(cell)
	}
	return strings.Join(escaped, separator)
}
