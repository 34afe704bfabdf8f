package main

import (
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data/pykt"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/model"
	"cldkt-gpu/train/study"
)

func foldsCommand() *cli.Command {
	return &cli.Command{
		Name:      "folds",
		Usage:     "write a log as it was cleaned and split, to train other programs' models on",
		ArgsUsage: "[DATA...]",
		Description: "'compare --outside' takes their predictions back.\n\n" + examples(
			"cldkt-gpu folds log.csv --out folds.csv", "a row for each answer, with its part in each fold",
			"cldkt-gpu folds log.csv --pykt data/mine", "the same folds, in pyKT's layout"),
		Flags: slices.Concat([]cli.Flag{
			fileFlag("pykt", "write pyKT's files in this new `FOLDER`, and the table only if --out is given"),
			&cli.Float64Flag{Name: "seed", Usage: "seed of any folds not in the file", DefaultText: "compare's"},
			originsFlag(), threadsFlag(),
		}, tableFlags(), everyFoldFlags(), dataFlags()),
		Action: runFolds,
	}
}

func runFolds(c *cli.Context) error {
	if _, err := tableFormat(c); err != nil {
		return err
	}
	d, err := readStudy(c)
	if err == nil {
		err = writeOrigins(c, d.Log)
	}
	if err != nil {
		return err
	}
	if folder := c.String("pykt"); c.IsSet("pykt") {
		if err := pykt.Write(c.Context, folder, d.Log, d.Splits); err != nil {
			return err
		}
		say(c, aboutProgress, "pyKT's files: %s", folder)
		if !c.IsSet("out") {
			return nil
		}
	}
	return tableAction(func(*cli.Context) (table.Table, error) { return d.Log.FoldsTable(d.Splits), nil })(c)
}

// readStudy gives folds and compare the same splits for the same flags. A model's own seed never changes them.
func readStudy(c *cli.Context) (*study.Data, error) {
	seed := changedSettings(c)
	maps.DeleteFunc(seed, func(name string, _ float64) bool { return name != "seed" })
	common, err := model.Configure(model.Default, model.Size{}, seed)
	if err != nil {
		return nil, err
	}
	return readSplits(c, c.Bool("cv") || !slices.ContainsFunc([]string{"fold", "valid", "test"}, c.IsSet),
		uint64(common.Seed))
}
