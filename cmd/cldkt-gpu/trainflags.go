package main

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

const maxThreads = 1024

func deviceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "device", Value: "auto", Usage: "auto, cpu or cuda[:N]"},
		&cli.IntFlag{Name: "threads", Usage: "CPU threads", DefaultText: "every core"},
	}
}

// threadCount applies --threads, and returns 0 for every core.
func threadCount(c *cli.Context) (int, error) {
	threads := c.Int("threads")
	if threads < 0 || threads > maxThreads {
		return 0, fmt.Errorf("--threads must be from 1 to %d, not %d", maxThreads, threads)
	}
	if threads > 0 {
		runtime.GOMAXPROCS(threads)
	}
	return threads, nil
}

func chooseDevice(c *cli.Context) ([]ops.Backend, error) {
	choice, err := describeDevice(c)
	return choice.Backends, err
}

// describeDevice says on stderr which device runs, and why.
func describeDevice(c *cli.Context) (device.Choice, error) {
	threads, err := threadCount(c)
	if err != nil {
		return device.Choice{}, err
	}
	choice, err := device.Choose(c.String("device"), threads)
	if err == nil {
		fmt.Fprintln(c.App.ErrWriter, "device:", choice.Reason)
	}
	return choice, err
}

func modelFlag() cli.Flag {
	return &cli.StringFlag{Name: "model", Value: model.Default, Usage: strings.Join(model.Names(), ", ")}
}

// settingFlags has a flag for each of model.Settings.
func settingFlags() (flags []cli.Flag) {
	for _, s := range model.Settings {
		flags = append(flags, &cli.Float64Flag{Name: s.Name, Usage: s.Usage, Category: "Settings:", DefaultText: "the model's"})
	}
	return flags
}

// changedSettings returns the settings that the user gave.
func changedSettings(c *cli.Context) map[string]float64 {
	changes := map[string]float64{}
	for _, s := range model.Settings {
		if c.IsSet(s.Name) {
			changes[s.Name] = c.Float64(s.Name)
		}
	}
	return changes
}

func splitFlags() []cli.Flag {
	const category = "Split:"
	return []cli.Flag{
		&cli.IntFlag{Name: "fold", Value: 1, Category: category, Usage: "test on fold `K`, validate on the next and train on the other three"},
		&cli.StringFlag{Name: "split", Value: "folds", Category: category, Usage: "folds, or paper: hold out 20% for testing and validate on fold K of the rest"},
		&cli.GenericFlag{Name: "valid", Value: &repeated{}, Category: category, Usage: "validate on this `FILE`", TakesFile: true},
		&cli.GenericFlag{Name: "test", Value: &repeated{}, Category: category, Usage: "test on this `FILE`", TakesFile: true},
	}
}

// fold is a split with its number, which is 0 for one given as files.
type fold struct {
	number int
	data.Split
}

// splits holds the ways to split a log that --split names.
var splits = map[string]func(*data.Log, int, uint64) (data.Split, error){"folds": (*data.Log).FoldSplit, "paper": (*data.Log).PaperSplit}

const paperSplitPrefix = "paper fold "

// splitName is how a run's record names its split.
func splitName(kind string, fold int) string {
	switch {
	case fold == 0:
		return "files"
	case strings.EqualFold(kind, "paper"):
		return fmt.Sprint(paperSplitPrefix, fold)
	}
	return fmt.Sprint("fold ", fold)
}

// readFolds reads the command's files and splits them: all five ways, or as the flags say.
func readFolds(c *cli.Context, all bool, seed uint64) (*data.Log, []fold, error) {
	type read struct {
		log   *data.Log
		folds []fold
	}
	r, err := untilInterrupted(c.Context, func() (r read, err error) {
		r.log, r.folds, err = readAndSplit(c, all, seed)
		return r, err
	})
	return r.log, r.folds, err
}

func readAndSplit(c *cli.Context, all bool, seed uint64) (*data.Log, []fold, error) {
	options, err := dataOptions(c)
	if err != nil {
		return nil, nil, err
	}
	if c.IsSet("valid") || c.IsSet("test") {
		if all || c.IsSet("fold") || c.IsSet("split") || !c.Args().Present() {
			return nil, nil, errors.New("--valid and --test need a training file, and do not go with --cv, --fold or --split")
		}
		log, split, err := data.ReadSplit(c.Args().Slice(), *c.Generic("valid").(*repeated), *c.Generic("test").(*repeated), seed, options)
		return log, []fold{{0, split}}, err
	}

	cut := splits[strings.ToLower(c.String("split"))]
	first, last := c.Int("fold"), c.Int("fold")
	switch {
	case cut == nil:
		return nil, nil, fmt.Errorf("--split must be folds or paper, not %q", c.String("split"))
	case first < 1 || first > data.Folds:
		return nil, nil, fmt.Errorf("--fold must be from 1 to %d, not %d", data.Folds, first)
	case all && c.IsSet("fold"):
		return nil, nil, errors.New("--cv runs every fold, so it does not go with --fold")
	case all:
		last = data.Folds
	}
	log, err := readData(c.Args().Slice(), options)
	var folds []fold
	for number := first; number <= last && err == nil; number++ {
		var split data.Split
		split, err = cut(log, number, seed)
		folds = append(folds, fold{number, split})
	}
	return log, folds, err
}
