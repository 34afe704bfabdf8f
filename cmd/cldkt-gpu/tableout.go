package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/model"
)

func tableFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "out", Usage: "write to this `FILE`", DefaultText: "standard output", TakesFile: true},
		&cli.BoolFlag{Name: "jsonl", Aliases: []string{"json"}, Usage: "write JSON lines in place of CSV, as an --out that ends in .jsonl does"},
	}
}

// tableAction writes a table where and how tableFlags say. Ctrl-C ends it at once, and leaves no part
// of a file.
func tableAction(prepare func(*cli.Context) (table.Table, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		t, err := untilInterrupted(c.Context, func() (table.Table, error) { return prepare(c) })
		if err != nil {
			return err
		}
		path := c.String("out")
		format := formatOf(path)
		if c.Bool("jsonl") {
			format = table.JSONLines
		}
		if path != "" && path != "-" {
			return saveTable(c, t, path, format)
		}
		_, err = untilInterrupted(c.Context, func() (any, error) { return nil, t.Write(c.Context, c.App.Writer, format) })
		return err
	}
}

func formatOf(path string) table.Format {
	if strings.EqualFold(filepath.Ext(path), ".jsonl") {
		return table.JSONLines
	}
	return table.CSV
}

func saveTable(c *cli.Context, t table.Table, path string, format table.Format) error {
	if err := refuseToReplaceInput(c, path); err != nil {
		return err
	}
	return t.Save(c.Context, path, format)
}

// columnIf is a column that only some tables have.
func columnIf(present bool, name string) []string {
	if !present {
		return nil
	}
	return []string{name}
}

// addTime writes a time as the log does, if that is as a count of seconds or their fractions.
func addTime(rows *table.Rows, log *data.Log, milliseconds int64) {
	switch log.Summary.Spelling.TimeUnit {
	case "s":
		rows.Float(float64(milliseconds) / 1e3)
	case "ms":
		rows.Int(milliseconds)
	case "us":
		rows.Int(milliseconds * 1e3)
	case "ns":
		rows.Int(milliseconds * 1e6)
	default:
		rows.Text(time.UnixMilli(milliseconds).UTC().Format(time.RFC3339Nano))
	}
}

// describeLog says what was read, and which skills may be spelled otherwise than in training.
func describeLog(c *cli.Context, m *model.Model, log *data.Log) {
	fmt.Fprintln(c.App.ErrWriter, "data:", log.Summary.Short())
	unknown := slices.DeleteFunc(slices.Clone(log.Skills), func(skill string) bool { return m.Skills.ID(skill) >= 0 })
	if len(unknown) > 0 {
		fmt.Fprintf(c.App.ErrWriter, "note: the model does not know %d of the log's %d skills, such as %q, and takes them as average\n",
			len(unknown), len(log.Skills), unknown[0])
	}
}
