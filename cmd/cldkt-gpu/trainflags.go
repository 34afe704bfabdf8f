package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train/study"
)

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

// readSplits reads the command's files and splits them: all five ways, or as the flags say.
func readSplits(c *cli.Context, all bool, seed uint64) (*study.Data, error) {
	d, err := untilInterrupted(c.Context, func() (*study.Data, error) { return readAndSplit(c, all, seed) })
	if err != nil {
		return nil, err
	}
	if !c.Args().Present() {
		fmt.Fprintln(c.App.ErrWriter, "data:", data.DemoName)
	}
	describeLog(c, d.Log)
	return d, nil
}

func readAndSplit(c *cli.Context, all bool, seed uint64) (*study.Data, error) {
	options, err := dataOptions(c)
	if err != nil {
		return nil, err
	}
	if c.IsSet("valid") || c.IsSet("test") {
		if all || c.IsSet("fold") || c.IsSet("split") || !c.Args().Present() {
			return nil, errors.New("--valid and --test need a training file, and do not go with --cv, --fold or --split")
		}
		log, split, err := data.ReadSplit(c.Args().Slice(), repeatedValues(c, "valid"), repeatedValues(c, "test"), seed, options)
		return study.NewData(log, split), err
	}

	by := data.Splitter{Kind: data.SplitKind(strings.ToLower(c.String("split"))), Fold: c.Int("fold"), Seed: seed}
	rules := []data.Splitter{by}
	switch {
	case by.Kind != data.ByFolds && by.Kind != data.ByPaper:
		return nil, fmt.Errorf("--split must be folds or paper, not %q", c.String("split"))
	case by.Fold < 1 || by.Fold > data.Folds:
		return nil, fmt.Errorf("--fold must be from 1 to %d, not %d", data.Folds, by.Fold)
	case all && c.IsSet("fold"):
		return nil, errors.New("--cv runs every fold, so it does not go with --fold")
	case all:
		rules = by.EveryFold()
	}
	log, err := readData(c.Args().Slice(), options)
	if err != nil {
		return nil, err
	}
	return study.Split(log, rules...)
}
