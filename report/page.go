// Package report writes self-contained HTML pages about trained models.
package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"math"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"cldkt-gpu/report/chart"
)

// FileName is the report's file within a run folder.
const FileName = "report.html"

var (
	//go:embed page/*.html page/script/*.js
	pageFiles embed.FS
	//go:embed page/style.css
	style string
)

// script is one file of page/script. A page runs those that it names in turn, in one scope, and its
// policy lets nothing else run.
type script struct {
	Text   template.JS
	Digest string
}

func scripts(names ...string) (list []script, err error) {
	for _, name := range names {
		text, err := pageFiles.ReadFile("page/script/" + name + ".js")
		if err != nil {
			return nil, err
		}
		// A browser hashes line ends as LF, whatever the checkout made of them.
		digest := sha256.Sum256(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
		list = append(list, script{template.JS(text), base64.StdEncoding.EncodeToString(digest[:])})
	}
	return list, nil
}

func execute(name string, content any) ([]byte, error) {
	templates, err := parsedTemplates()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = templates.ExecuteTemplate(&text, name, content)
	return text.Bytes(), err
}

var parsedTemplates = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(style) },
		"scripts": scripts,
		"text":    chart.Printable,
		"count":   count,
		"countOf": countOf,
		"percent": percent,
	}).ParseFS(pageFiles, "page/*.html")
})

// figure is a chart with its buttons for export.
type figure struct {
	// File starts the name of an exported file.
	File, Caption string
	SVG           template.HTML
}

func newFigure(file string, c interface{ SVG() string }, caption string) *figure {
	// The chart library escapes all text.
	return &figure{File: file, Caption: caption, SVG: template.HTML(c.SVG())}
}

// Table is text in rows. The first column names each row.
type Table struct {
	Header []string
	Rows   [][]string
}

func count(n int) string { return humanize.Comma(int64(n)) }

// countOf is a count with its noun, such as "1,200 learners".
func countOf(n int, noun string) string { return count(n) + " " + english.PluralWord(n, noun, "") }

func percent(share float64) string {
	if math.IsNaN(share) {
		return "–"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
