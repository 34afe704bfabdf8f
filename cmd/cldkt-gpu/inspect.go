package main

import (
	"fmt"

	"github.com/urfave/cli/v2"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "show what was read, merged and left out, and why",
		ArgsUsage: "[DATA...]",
		Description: examples(
			"cldkt-gpu inspect answers.csv", "how the file is read",
			"cldkt-gpu inspect class.xlsx --columns user=Pupil,skill=Unit", "a table with its own column names",
			"cldkt-gpu inspect marks.csv questions.csv --wide Q1..Q20", "a gradebook, and its questions' skills",
		),
		Flags:  append(dataFlags(), threadsFlag(), jsonFlag()),
		Action: inspect,
	}
}

func inspect(c *cli.Context) error {
	options, err := dataOptions(c)
	if err != nil {
		return err
	}
	log, err := readData(c, c.Args().Slice(), options)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		describeLog(c, log)
		return printJSON(c, log.Summary)
	}
	_, err = fmt.Fprintln(c.App.Writer, log.Summary.Long())
	return err
}
