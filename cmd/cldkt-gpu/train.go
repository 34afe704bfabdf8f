package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/runfolder"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/train"
)

func trainCommand() *cli.Command {
	return &cli.Command{
		Name:      "train",
		Usage:     "train a model, stop early, test it and save it",
		ArgsUsage: "[DATA...]",
		Description: examples(
			"cldkt-gpu train", "the built-in demo",
			"cldkt-gpu train log.csv --out run", "your log: saves run/model.safetensors",
			"cldkt-gpu train log.csv --cv --json", "five folds, as JSON",
			"cldkt-gpu train a.csv --valid b.csv --test c.csv", "a published split"),
		Flags: slices.Concat([]cli.Flag{
			modelFlag(),
			&cli.BoolFlag{Name: "cv", Usage: "run all five folds side by side"},
			&cli.StringFlag{Name: "out", Usage: "the run's `FOLDER`", DefaultText: "a new one in runs/", TakesFile: true},
			&cli.BoolFlag{Name: "overwrite", Usage: "replace the run that --out already holds"},
			jsonFlag(),
		}, deviceFlags(), splitFlags(), dataFlags(), settingFlags()),
		Action: runTrain,
	}
}

func runTrain(c *cli.Context) error {
	started := time.Now()
	// Settings are checked before a large file is read, and sized to it afterwards.
	config, err := model.Configure(c.String("model"), model.Size{}, changedSettings(c))
	if err != nil {
		return err
	}
	mode := runfolder.Refuse
	if c.Bool("overwrite") {
		mode = runfolder.Overwrite
	}
	folder, err := runfolder.Claim(c.String("out"), config.Model, mode, c.Bool("cv"))
	if err != nil {
		return err
	}
	defer folder.Release()
	backends, err := chooseDevice(c)
	if err != nil {
		return err
	}
	log, folds, err := readFolds(c, c.Bool("cv"), uint64(config.Seed))
	if err != nil {
		return err
	}
	describeData(c, log)
	if config, err = model.Configure(config.Model, model.SizeOf(log), changedSettings(c)); err != nil {
		return err
	}

	progress := newProgress(c.App.ErrWriter, folds)
	results := make([]foldResult, len(folds))
	err = train.SideBySide(c.Context, backends, log.Len(), len(folds), func(ctx context.Context, i int, backend ops.Backend) error {
		job := train.Job{Log: log, Split: folds[i].Split, Config: config, Backend: backend, Progress: progress.of(i)}
		result, err := train.Run(ctx, job)
		if err != nil {
			return err
		}
		results[i] = foldResult{result, folds[i].number, folder.Part(i)}
		return folder.Save(i, result.Trained)
	})
	progress.close()
	if err == nil {
		err = folder.Finish()
	}
	if err != nil {
		return err
	}
	leaveReport(c, log, results, folder.Path)
	if len(folds) > 1 {
		return printFolds(c, log, results, folder.Path, time.Since(started))
	}
	return printRun(c, log, results[0])
}

func describeData(c *cli.Context, log *data.Log) {
	if !c.Args().Present() {
		fmt.Fprintln(c.App.ErrWriter, "data:", data.DemoName)
	}
	fmt.Fprintln(c.App.ErrWriter, "data:", log.Summary.Short())
}
