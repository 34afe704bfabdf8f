package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/device"
	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/model"
	"cldkt-gpu/report"
	"cldkt-gpu/train/study"
)

func trainCommand() *cli.Command {
	return &cli.Command{
		Name:      "train",
		Usage:     "train a model, stop early, test it and save it",
		ArgsUsage: "[DATA...]",
		Description: examples(
			"cldkt-gpu train", "the built-in demo",
			"cldkt-gpu train log.csv --out run", "your log: saves run/model.safetensors",
			"cldkt-gpu train --store learners.db --out run", "the answers that serve has kept",
			"cldkt-gpu train log.csv --cv --json", "five folds, as JSON",
			"cldkt-gpu train a.csv --valid b.csv --test c.csv", "a published split",
			"cldkt-gpu train log.csv --out run --resume", "go on after Ctrl-C or a crash"),
		Flags: slices.Concat([]cli.Flag{
			modelFlag(),
			switchFlag("cv", "run all five folds side by side"),
			&cli.StringFlag{Name: "out", Usage: "the run's `FOLDER`", DefaultText: "a new one in runs/",
				TakesFile: true},
			switchFlag("overwrite", "replace the run that --out already holds"),
			switchFlag("resume", "go on with a stopped run: the one in --out, or else the latest in runs/"),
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
	folder, err := claimFolder(c, config.Model)
	if err != nil {
		return err
	}
	defer folder.Release()
	settings := folder.Settings(config.Model)
	maps.Copy(settings, changedSettings(c))
	if config, err = config.With(settings); err != nil {
		return err
	}
	longRead := device.LongReadForOneRun
	if c.Bool("cv") {
		longRead = device.LongReadForManyRuns
	}
	pending, err := beginDevice(c, longRead)
	if err != nil {
		return err
	}
	d, err := readSplits(c, c.Bool("cv"), uint64(config.Seed))
	if err != nil {
		return err
	}
	entry, err := d.Enter(study.Spec{Label: config.Model, Model: config.Model, Changes: settings}, 1)
	if err != nil {
		return err
	}
	runner := newRunner(c)
	if runner.Device, err = chooseDeviceToTrain(c, pending, entry.Runs); err != nil {
		return err
	}

	progress := newProgress(c.App.ErrWriter, entry.Runs)
	runner.Watch = progress.watch
	err = folder.Keeper(runner).Complete(c.Context, entry.Runs)
	progress.close()
	if errors.Is(err, context.Canceled) && folder.Resumable() {
		return interrupted(c, folder.Path)
	} else if err != nil {
		return err
	}
	summary := entry.Summary()
	atomicfile.RemoveDrafts(filepath.Join(folder.Path, report.FileName))
	leaveReport(c, d.Log, summary.Folds, folder.Path)
	if len(summary.Folds) > 1 {
		summary.Seconds = time.Since(started).Seconds()
		return printFolds(c, d.Log, summary, folder.Path)
	}
	return printRun(c, d.Log, summary.Folds[0])
}

func newRunner(c *cli.Context) *study.Runner {
	return &study.Runner{Progress: eventsOf(c, aboutProgress), Notes: eventsOf(c, aNote)}
}

func interrupted(c *cli.Context, folder string) error {
	if c.Bool("overwrite") {
		return interruption(fmt.Sprintf("interrupted; any finished model in %s stays, and the same command with "+
			"--resume in place of --overwrite goes on", folder))
	}
	return interruption(
		fmt.Sprintf("interrupted; %s holds the best model so far, and the same command with --resume goes on", folder))
}

func claimFolder(c *cli.Context, name string) (*study.Folder, error) {
	mode := study.Refuse
	switch {
	case c.Bool("overwrite") && c.Bool("resume"):
		return nil, errors.New("--overwrite starts again and --resume goes on: choose one")
	case c.Bool("overwrite"):
		mode = study.Overwrite
	case c.Bool("resume"):
		mode = study.Resume
	}
	return study.Claim(c.String("out"), name, mode, c.Bool("cv"))
}
