// Package table writes large tables, on every core, as JSON lines or as CSV that is safe to open in
// a spreadsheet.
package table

import (
	"context"
	"io"
	"runtime"
	"strconv"

	"cldkt-gpu/internal/atomicfile"
)

// Format is how a table is written.
type Format int

// The formats. JSONLines is one object a row, keyed by column.
const (
	CSV Format = iota
	JSONLines
)

// Table is rows that come in parts. Parts are filled side by side, and written in order.
type Table struct {
	Columns []string
	Parts   int
	Fill    func(part int, rows *Rows)
}

func (t Table) leads(format Format) []string {
	leads := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		if i > 0 {
			leads[i] = ","
		} else if format == JSONLines {
			leads[i] = "{"
		}
		if format == JSONLines {
			leads[i] += strconv.Quote(column) + ":"
		}
	}
	return leads
}

// Write holds only a few parts in memory at a time.
func (t Table) Write(ctx context.Context, w io.Writer, format Format) error {
	leads := t.leads(format)
	var pending []chan []byte
	start := func(fill func(*Rows)) {
		done := make(chan []byte, 1)
		pending = append(pending, done)
		go func() {
			rows := &Rows{format: format, leads: leads}
			fill(rows)
			done <- rows.text
		}()
	}
	if format == CSV {
		start(func(header *Rows) {
			for _, column := range t.Columns {
				header.Text(column)
			}
		})
	}
	for next := 0; next < t.Parts || len(pending) > 0; pending = pending[1:] {
		for ; next < t.Parts && len(pending) < 2*runtime.GOMAXPROCS(0); next++ {
			part := next
			start(func(rows *Rows) { t.Fill(part, rows) })
		}
		if _, err := w.Write(<-pending[0]); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Save replaces a file only once the whole table is written.
func (t Table) Save(ctx context.Context, path string, format Format) error {
	return atomicfile.Stream(path, func(w io.Writer) error { return t.Write(ctx, w, format) })
}
