package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
)

const dataCategory = "Reading the data:"

// dataFlags are the flags of every command that takes DATA. Its --store is never taken from the environment, where
// it would turn a command with no DATA from the demo to real learners.
func dataFlags() []cli.Flag {
	return append(readingFlags(), &cli.StringFlag{Name: "store", TakesFile: true, Category: dataCategory,
		Usage: "in place of DATA, read the answers that serve keeps in this `FILE`, or at this postgres:// address"})
}

// readingFlags say how a log's files are read.
func readingFlags() []cli.Flag {
	text := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Category: dataCategory}
	}
	list := func(name, usage string) cli.Flag {
		return &cli.GenericFlag{Name: name, Value: &repeated{}, Usage: usage, Category: dataCategory}
	}
	return []cli.Flag{
		text("protocol", "`NAME` of what one step is: answers (each real answer; the default) or paper (each row, "+
			"as in published tables)"),
		text("format", "read the files as `NAME`, whatever they look like: "+strings.Join(data.Formats(), ", ")),
		list("columns", "name your columns, as `ROLE=NAME,...`, or ROLE=none; the roles are "+
			strings.Join(data.Roles(), ", ")),
		text("sheet", "`NAME` of the workbook's sheet"),
		text("skill-separator", "`TEXT` between several skills in one cell, or none"),
		text("time-unit", "`UNIT` of numeric times: "+strings.Join(data.TimeUnits(), ", ")),
		text("date-order", "`ORDER` of dates like 01/02/2024: dmy or mdy"),
		&cli.Float64Flag{Name: "pass-score", Usage: "the lowest `SCORE` that counts as right", DefaultText: "1",
			Category: dataCategory},
		list("right", "the outcomes that are right, as `VALUE,...`; all others are wrong"),
		list("no-response", "the outcomes that mean no response, as `VALUE,...`"),
		&cli.BoolFlag{Name: "blank-is-wrong", Usage: "count an empty outcome as wrong, not as no response",
			Category: dataCategory},
		list("where", "keep only the rows where `COLUMN=VALUE,...` or COLUMN!=VALUE,...; repeat for more"),
		list("wide", "the `COLUMNS` that are questions, in a table with a row for each learner: Q1..Q9, Q* or A,B,C"),
		list("join",
			"the `KEY` that a side table shares with the log: NAME, or LOG_COLUMN=ITS_COLUMN; repeat for more"),
		text("duplicates", "`WHAT` to do with repeated rows that no time tells apart: keep or drop"),
		text("encoding", "`NAME` of the encoding of text that is not UTF-8, such as windows-1252"),
		&cli.BoolFlag{Name: "exact-ids", Usage: "take ids as they are written, so that 12.0 is not 12",
			Category: dataCategory},
		&cli.BoolFlag{
			Name: "allow-unknown", Usage: "let a trained model score a log whose items and skills are nearly all " +
				"new to it", Category: dataCategory,
		},
	}
}

// words gathers the values of a flag that takes lists.
func words(c *cli.Context, flag string) (values []string) {
	for _, list := range repeatedValues(c, flag) {
		values = append(values, data.SplitWords(list)...)
	}
	return values
}

func dataOptions(c *cli.Context) (data.Options, error) {
	o := data.Options{
		Protocol: data.Protocol(c.String("protocol")),
		Format:   c.String("format"),
		Sheet:    c.String("sheet"),
		Columns:  map[string]string{},
		Spelling: data.Spelling{
			SkillSeparator: c.String("skill-separator"),
			TimeUnit:       c.String("time-unit"),
			DateOrder:      c.String("date-order"),
		},
		Rules: data.Rules{
			Encoding: c.String("encoding"), Wide: words(c, "wide"), Join: repeatedValues(c, "join"),
			Where: repeatedValues(c, "where"),
			Right: words(c, "right"), NoResponse: words(c, "no-response"), BlankIsWrong: c.Bool("blank-is-wrong"),
			Duplicates: c.String("duplicates"), ExactIDs: c.Bool("exact-ids"),
		},
	}
	o.MapRows = c.Bool("rows") || c.IsSet("origins")
	if c.IsSet("pass-score") {
		o.Spelling.PassScore = new(c.Float64("pass-score"))
	}
	for _, pair := range columnPairs(repeatedValues(c, "columns")) {
		role, name, found := strings.Cut(pair, "=")
		if !found {
			return o, fmt.Errorf("--columns %q: write ROLE=NAME, as in --columns user=student,skill=topic", pair)
		}
		if _, twice := o.Columns[role]; twice {
			return o, fmt.Errorf("--columns names the %s column twice", role)
		}
		o.Columns[role] = name
	}
	return o, nil
}

// columnPairs cuts lists of ROLE=NAME at their commas, but for those within a name.
func columnPairs(lists []string) (pairs []string) {
	for _, list := range lists {
		for i, piece := range strings.Split(list, ",") {
			if i > 0 && !strings.Contains(piece, "=") {
				pairs[len(pairs)-1] += "," + piece
			} else {
				pairs = append(pairs, strings.TrimLeft(piece, " "))
			}
		}
	}
	return pairs
}

// readData reads the files or the store, or the built-in demo when there is neither.
func readData(c *cli.Context, paths []string, o data.Options) (*data.Log, error) {
	switch {
	case c.IsSet("store") && len(paths) > 0:
		return nil, errors.New("give DATA or --store, not both; 'serve --import' adds a file to a store")
	case c.IsSet("store"):
		return readStore(c, o)
	case len(paths) == 0:
		return data.Demo(o)
	}
	return data.Read(paths, o)
}

// describeLog says what was read.
func describeLog(c *cli.Context, log *data.Log) {
	say(c, aboutData, "%s", log.Summary.Counts())
	for _, caveat := range log.Summary.Caveats() {
		say(c, aNote, "%s", caveat)
	}
}
