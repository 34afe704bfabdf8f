package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
)

func tableFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "out", Usage: "write to this `FILE`, as its ending says: .csv, .tsv, .jsonl or .parquet", DefaultText: "standard output", TakesFile: true},
		&cli.BoolFlag{Name: "jsonl", Aliases: []string{"json"}, Usage: "write JSON lines in place of CSV, as an --out that ends in .jsonl does"},
	}
}

// tableAction writes a table where and how tableFlags say. Ctrl-C ends it at once, and leaves no part
// of a file.
func tableAction(prepare func(*cli.Context) (table.Table, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		path := c.String("out")
		format, err := tableFormat(c)
		if err != nil {
			return err
		}
		t, err := untilInterrupted(c.Context, func() (table.Table, error) { return prepare(c) })
		if err != nil {
			return err
		}
		if path != "" && path != "-" {
			return t.Save(c.Context, path, format)
		}
		_, err = untilInterrupted(c.Context, func() (any, error) { return nil, t.Write(c.Context, c.App.Writer, format) })
		return err
	}
}

// tableFormat is the format that tableFlags ask for.
func tableFormat(c *cli.Context) (table.Format, error) {
	path := c.String("out")
	format, err := outputFormat(c, path)
	switch {
	case err != nil:
	case c.Bool("jsonl") && format.Encoding == table.Parquet:
		err = fmt.Errorf("%s would not be Parquet: leave out --jsonl, or name another file", path)
	case c.Bool("jsonl"):
		format.Encoding = table.JSONLines
	}
	return format, err
}

// outputFormat refuses a file that cannot take a table, before any work is done.
func outputFormat(c *cli.Context, path string) (table.Format, error) {
	format, err := table.FormatOf(path)
	return format, cmp.Or(err, refuseToReplaceInput(c, path))
}

// columns lists a table's columns, some of which only some tables have.
type columns []table.Column

func (cs columns) with(name string, kind table.Type) columns { return cs.withIf(true, name, kind) }

func (cs columns) withIf(present bool, name string, kind table.Type) columns {
	if present {
		cs = append(cs, table.Column{Name: name, Type: kind})
	}
	return cs
}

// timeColumn writes times as a log does, if that is as a count of seconds or their fractions.
type timeColumn struct {
	table.Type
	add func(rows table.Rows, milliseconds int64)
}

func timesOf(log *data.Log) timeColumn {
	unit := log.Summary.Spelling.TimeUnit
	if perMillisecond, whole := map[string]int64{"ms": 1, "us": 1e3, "ns": 1e6}[unit]; whole {
		return timeColumn{table.Int, func(rows table.Rows, at int64) { rows.Int(at * perMillisecond) }}
	}
	if unit == "s" {
		return timeColumn{table.Float, func(rows table.Rows, at int64) { rows.Float(float64(at) / 1e3) }}
	}
	return timeColumn{table.Time, func(rows table.Rows, at int64) { rows.Time(time.UnixMilli(at)) }}
}
