package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/internal/table"
)

func tableFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "out", Usage: "write to this `FILE`, as its ending says: .csv, .tsv, .jsonl or .parquet",
			DefaultText: "standard output", TakesFile: true},
		&cli.BoolFlag{Name: "jsonl", Aliases: []string{"json"},
			Usage: "write JSON lines in place of CSV, as an --out that ends in .jsonl does"},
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
		_, err = untilInterrupted(c.Context, func() (any, error) {
			return nil, t.Write(c.Context, c.App.Writer, format)
		})
		return err
	}
}

// tableFormat is the format that tableFlags ask for.
func tableFormat(c *cli.Context) (table.Format, error) {
	path := c.String("out")
	format, err := table.FormatOf(path)
	switch {
	case err != nil:
	case c.Bool("jsonl") && format.Encoding == table.Parquet:
		err = fmt.Errorf("%s would not be Parquet: leave out --jsonl, or name another file", path)
	case c.Bool("jsonl"):
		format.Encoding = table.JSONLines
	}
	return format, err
}
