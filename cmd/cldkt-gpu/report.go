package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/report"
	"cldkt-gpu/train/study"
)

func reportCommand() *cli.Command {
	var learners repeated
	return &cli.Command{
		Name:      "report",
		Usage:     "write one HTML page on a class, its learners and the model",
		ArgsUsage: "DIR [DATA...]",
		Description: examples(
			"cldkt-gpu report runs/mine answers.csv --out class.html",
			"who needs help, with what and by when, and a view of every learner",
			"cldkt-gpu report runs/mine answers.csv --learner 1042", "the same, opening on this learner",
			"cldkt-gpu report runs/demo", "for a model of the built-in demo"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "out", Value: report.FileName, Usage: "write the page to this `FILE`",
				TakesFile: true},
			&cli.GenericFlag{
				Name: "learner", Value: &learners, Usage: "open on the learner with this `ID`, and hold them in " +
					"full however large the log; repeat for more",
			},
			targetFlag(), includeFittedFlag(),
		}, deviceFlags(), dataFlags()),
		Action: func(c *cli.Context) error { return runReport(c, learners) },
	}
}

func runReport(c *cli.Context, learners []string) error {
	path := c.String("out")
	m, log, backend, err := readWithDevice(c, false)
	if err != nil {
		return err
	}
	r := report.Report{Model: m, Log: log, Source: sourceName(c, c.Args().Tail()), Limits: report.Thorough,
		Learners: learners, Backend: backend,
		Target: c.Float64("target"), IncludeFitted: c.Bool("include-fitted")}
	if err := r.Write(c.Context, path); err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.App.Writer, "saved", path)
	return err
}

// leaveReport writes the report of a finished run. The model is saved by then, so a failure only warns.
func leaveReport(c *cli.Context, log *data.Log, results []*study.Result, folder string) {
	r := report.Report{Model: results[0].Trained, Log: log, Source: sourceName(c, c.Args().Slice()),
		Limits: report.Brief}
	if len(results) > 1 {
		for _, result := range results {
			r.Folds = append(r.Folds, report.Run{Name: fmt.Sprint("fold ", result.Fold), Record: result.Record})
		}
	}
	path := filepath.Join(folder, report.FileName)
	if err := r.Write(c.Context, path); err != nil {
		say(c, aWarning, "no report: %v", err)
		return
	}
	say(c, aboutReport, "%s", path)
}

// sourceName names a log by its files. It leaves their folders out, since pages get passed around.
func sourceName(c *cli.Context, paths []string) string {
	switch {
	case c.IsSet("store"):
		return "the service's store" // and not its address, which may hold a password
	case len(paths) == 0:
		return data.DemoName
	case len(paths) > 1:
		return fmt.Sprintf("%s and %d more", sourceName(c, paths[:1]), len(paths)-1)
	case paths[0] == "-":
		return "standard input"
	}
	return filepath.Base(paths[0])
}
