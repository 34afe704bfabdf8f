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

	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/report/chart"
)

// FileName is the report's file within a run folder.
const FileName = "report.html"

var (
	//go:embed page/*.html
	pageFiles embed.FS
	//go:embed page/style.css
	style string
	//go:embed page/script.js
	script string
)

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
	digest := sha256.Sum256([]byte(script))
	return template.New("").Funcs(template.FuncMap{
		"style":        func() template.CSS { return template.CSS(style) },
		"script":       func() template.JS { return template.JS(script) },
		"scriptDigest": func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
		"text":         chart.Printable,
		"count":        count,
		"percent":      percent,
	}).ParseFS(pageFiles, "page/*.html")
})

func writePage(path, name string, content any) error {
	text, err := execute(name, content)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, text)
}

// figure is a chart with its buttons for export.
type figure struct {
	// File starts the name of an exported file.
	File, Caption string
	Wide          bool
	SVG           template.HTML
}

func newFigure(file string, c interface{ SVG() string }, caption string) *figure {
	// The chart library escapes all text.
	return &figure{File: file, Caption: caption, SVG: template.HTML(c.SVG())}
}

func (f *figure) wide() *figure {
	f.Wide = true
	return f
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
