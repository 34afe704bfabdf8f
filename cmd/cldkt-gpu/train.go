package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/runfolder"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/report"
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
			"cldkt-gpu train a.csv --valid b.csv --test c.csv", "a published split",
			"cldkt-gpu train log.csv --out run --resume", "go on after Ctrl-C or a crash"),
		Flags: slices.Concat([]cli.Flag{
			modelFlag(),
			&cli.BoolFlag{Name: "cv", Usage: "run all five folds side by side"},
			&cli.StringFlag{Name: "out", Usage: "the run's `FOLDER`", DefaultText: "a new one in runs/", TakesFile: true},
			&cli.BoolFlag{Name: "overwrite", Usage: "replace the run that --out already holds"},
			&cli.BoolFlag{Name: "resume", Usage: "go on with a stopped run: the one in --out, or else the latest in runs/"},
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

	results, err := trainFolds(c, folder, train.Job{Log: log, Config: config}, folds, backends)
	if err != nil {
		return err
	}
	atomicfile.RemoveDrafts(filepath.Join(folder.Path, report.FileName))
	leaveReport(c, log, results, folder.Path)
	if len(folds) > 1 {
		return printFolds(c, log, results, folder.Path, time.Since(started))
	}
	return printRun(c, log, results[0])
}

func claimFolder(c *cli.Context, name string) (*runfolder.Folder, error) {
	mode := runfolder.Refuse
	switch {
	case c.Bool("overwrite") && c.Bool("resume"):
		return nil, errors.New("--overwrite starts again and --resume goes on: choose one")
	case c.Bool("overwrite"):
		mode = runfolder.Overwrite
	case c.Bool("resume"):
		mode = runfolder.Resume
	}
	return runfolder.Claim(c.String("out"), name, mode, c.Bool("cv"))
}

// trainFolds runs the job on each fold, side by side, and saves the models.
func trainFolds(c *cli.Context, folder *runfolder.Folder, job train.Job, folds []fold, backends []ops.Backend) ([]foldResult, error) {
	jobs := slices.Repeat([]train.Job{job}, len(folds))
	for i, fold := range folds {
		jobs[i].Split, jobs[i].SplitName = fold.Split, splitName(c.String("split"), fold.number)
	}
	if err := folder.Begin(jobs); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(jobs, func(job train.Job) bool { return job.Resume != nil }) {
		fmt.Fprintln(c.App.ErrWriter, "resuming", folder.Path)
	} else if c.Bool("resume") {
		fmt.Fprintf(c.App.ErrWriter, "note: %s holds nothing to resume, so the run starts afresh\n", folder.Path)
	}

	progress := newProgress(c.App.ErrWriter, folds, job.Config.Members)
	results := make([]foldResult, len(folds))
	err := train.SideBySide(c.Context, backends, job.Log.Len(), len(jobs), func(ctx context.Context, i int, backend ops.Backend) error {
		jobs[i].Backend, jobs[i].Progress = backend, progress.of(i)
		result, err := folder.Train(ctx, i, jobs[i])
		if err == nil {
			results[i] = foldResult{result, folds[i].number, folder.Part(i)}
		}
		return err
	})
	progress.close()
	switch {
	case err == nil:
		return results, folder.Finish()
	case !folder.Resumable() || errors.Is(err, train.ErrDiverged):
		return nil, err
	case !errors.Is(err, context.Canceled):
		return nil, fmt.Errorf("%w; --resume goes on from the last checkpoint in %s", err, folder.Path)
	}
	for i, job := range jobs {
		if results[i].Result == nil {
			if err := folder.KeepBest(i, job); err != nil {
				return nil, err
			}
		}
	}
	return nil, interruption(fmt.Sprintf("interrupted; %s holds the best model so far, and the same command with --resume goes on", folder.Path))
}

func describeData(c *cli.Context, log *data.Log) {
	if !c.Args().Present() {
		fmt.Fprintln(c.App.ErrWriter, "data:", data.DemoName)
	}
	fmt.Fprintln(c.App.ErrWriter, "data:", log.Summary.Short())
}
