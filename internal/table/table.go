// Package table writes large tables, on every core: as Parquet, as JSON lines, or as delimited text that
// is safe to open in a spreadsheet.
package table

import (
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"runtime"
	"time"

	"cldkt-gpu/internal/atomicfile"
)

// Type is what a column's cells hold. Each is written by the method of Rows with its name.
type Type int

// The types.
const (
	Text Type = iota
	Int
	Float
	Probability
	Time
)

// Column is a name and a type. Any cell may be Empty.
type Column struct {
	Name string
	Type Type
}

// Columns lists a table's columns, some of which only some tables have.
type Columns []Column

// With adds a column.
func (cs Columns) With(name string, kind Type) Columns { return append(cs, Column{name, kind}) }

// WithIf adds one if it is present.
func (cs Columns) WithIf(present bool, name string, kind Type) Columns {
	if !present {
		return cs
	}
	return cs.With(name, kind)
}

// Table is rows that come in blocks. Blocks are filled side by side, and written in order.
type Table struct {
	Columns []Column
	Blocks  int
	Fill    func(block int, rows Rows)
}

// Rows collects cells, left to right. A row ends with its last column.
type Rows interface {
	Text(string)
	Int(int64)
	Float(float64)
	Probability(float32)
	Time(time.Time)
	Empty()
}

// Write holds only a few blocks in memory at a time.
func (t Table) Write(ctx context.Context, w io.Writer, format Format) error {
	switch {
	case format.Gzip:
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only for a bad level
		return cmp.Or(t.Write(ctx, packed, Format{Encoding: format.Encoding}), packed.Close())
	case format.Encoding == Parquet:
		return t.writeParquet(ctx, w)
	}
	return t.writeText(ctx, w, format.Encoding)
}

// fillAll fills each block into fresh rows, and hands them on in order.
func fillAll[R Rows](ctx context.Context, t Table, fresh func() R, write func(R) error) error {
	var pending []chan R
	for next := 0; next < t.Blocks || len(pending) > 0; pending = pending[1:] {
		for ; next < t.Blocks && len(pending) < 2*runtime.GOMAXPROCS(0); next++ {
			block, done := next, make(chan R, 1)
			pending = append(pending, done)
			go func() {
				rows := fresh()
				t.Fill(block, rows)
				done <- rows
			}()
		}
		if err := cmp.Or(write(<-pending[0]), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// Save replaces a file only once the whole table is written. Tables are about people, so only its owner may read it.
func (t Table) Save(ctx context.Context, path string, format Format) error {
	return atomicfile.StreamPrivate(path, func(w io.Writer) error { return t.Write(ctx, w, format) })
}
