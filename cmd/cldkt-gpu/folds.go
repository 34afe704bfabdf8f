package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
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
			&cli.StringFlag{Name: "pykt", Usage: "write pyKT's files in this new `FOLDER`, and the table only if --out is given", TakesFile: true},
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
		if fmt.Fprintln(c.App.ErrWriter, "pyKT's files:", folder); !c.IsSet("out") {
			return nil
		}
	}
	return tableAction(func(*cli.Context) (table.Table, error) { return foldsTable(d), nil })(c)
}

// readStudy gives folds and compare the same splits for the same flags. A model's own seed never changes them.
func readStudy(c *cli.Context) (*study.Data, error) {
	common, err := model.Configure(model.Default, model.Size{}, changedSettings(c))
	if err != nil {
		return nil, err
	}
	return readSplits(c, c.Bool("cv") || !slices.ContainsFunc([]string{"fold", "valid", "test"}, c.IsSet), uint64(common.Seed))
}

func foldsTable(d *study.Data) table.Table {
	log, answers := d.Log, newAnswerCells(d.Log)
	// Only there is a learner tested on one fold, so only there does the table read back with the same folds.
	withFold := len(d.Splits) > 1 && d.Splits[0].By.Kind == data.ByFolds
	header := answers.after(columns{}.with("user_id", table.Text).with("position", table.Int)).withIf(withFold, "fold", table.Int)
	for _, split := range d.Splits {
		header = header.with(fmt.Sprint("role_", max(split.By.Fold, 1)), table.Text)
	}
	const learnersPerBlock = 64
	blocks := slices.Collect(slices.Chunk(log.Everyone(), learnersPerBlock))
	return table.Table{Columns: header, Blocks: len(blocks), Fill: func(block int, rows table.Rows) {
		roles := make([]data.Role, len(d.Splits))
		for learner, row := range log.RowsOf(blocks[block]) {
			step := row - int(log.Start[learner])
			rows.Text(log.Learners[learner])
			rows.Int(int64(step + 1))
			answers.add(rows, row)
			for i, split := range d.Splits {
				roles[i] = split.RoleOf(learner, step)
			}
			if withFold {
				rows.Int(int64(slices.Index(roles, data.Tests) + 1))
			}
			for _, role := range roles {
				rows.Text(string(role))
			}
		}
	}}
}
