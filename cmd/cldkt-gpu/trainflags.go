package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train/study"
)

func modelFlag() cli.Flag {
	return &cli.StringFlag{Name: "model", Value: model.Default, Usage: strings.Join(model.Names(), ", ")}
}

// settingFlags has a flag for each setting of any model.
func settingFlags() (flags []cli.Flag) {
	for _, s := range model.AllSettings() {
		flags = append(flags, &cli.Float64Flag{Name: s.Name, Usage: s.Usage, Category: "Settings:",
			DefaultText: "the model's"})
	}
	return flags
}

// changedSettings returns the settings that the user gave.
func changedSettings(c *cli.Context) map[string]float64 {
	changes := map[string]float64{}
	for _, s := range model.AllSettings() {
		if c.IsSet(s.Name) {
			changes[s.Name] = c.Float64(s.Name)
		}
	}
	return changes
}

func splitFlags() []cli.Flag {
	const category = "Split:"
	return []cli.Flag{
		&cli.IntFlag{Name: "fold", Value: 1, Category: category,
			Usage: "test on fold `K`, validate on the next and train on the other three"},
		&cli.StringFlag{
			Name: "split", Value: "folds", Category: category, Usage: "folds; paper, which tests on one fifth of " +
				"the learners for every K; or time, which trains on the past and tests on what follows",
		},
		&cli.StringFlag{Name: "cut", Value: fmt.Sprint(data.DefaultCut), Category: category,
			Usage: "under --split time, end the past at this `TIME`, or after this share of the answers"},
		&cli.GenericFlag{Name: "valid", Value: &repeated{}, Category: category, Usage: "validate on this `FILE`",
			TakesFile: true},
		&cli.GenericFlag{Name: "test", Value: &repeated{}, Category: category, Usage: "test on this `FILE`",
			TakesFile: true},
	}
}

// readSplits reads the command's files and splits them: all five ways, or as the flags say.
func readSplits(c *cli.Context, all bool, seed uint64) (*study.Data, error) {
	d, err := untilInterrupted(c.Context, func() (*study.Data, error) { return readAndSplit(c, all, seed) })
	if err != nil {
		return nil, err
	}
	if !c.Args().Present() && !c.IsSet("store") {
		say(c, aboutData, "%s", data.DemoName)
	}
	describeLog(c, d.Log)
	if split := d.Splits[0]; split.Past != nil {
		begun := 0
		for _, learner := range split.Test {
			begun += min(split.Past.Length(learner), 1)
		}
		say(c, aboutSplit, "%d answers before the cut at %v, and %d after it from %d learners, of whom %d have a past",
			split.Past.Len(), split.By.Cut, d.Log.Len()-split.Past.Len(), len(split.Test), begun)
	}
	return d, nil
}

func readAndSplit(c *cli.Context, all bool, seed uint64) (*study.Data, error) {
	options, err := dataOptions(c)
	if err != nil {
		return nil, err
	}
	if c.IsSet("valid") || c.IsSet("test") {
		if all || !c.Args().Present() || slices.ContainsFunc([]string{"fold", "split", "cut", "store"}, c.IsSet) {
			return nil, errors.New(
				"--valid and --test need a training file, and do not go with --cv, --fold, --split, --cut or --store")
		}
		log, split, err := data.ReadSplit(c.Args().Slice(), repeatedValues(c, "valid"), repeatedValues(c, "test"),
			seed, options)
		return study.NewData(log, split), err
	}

	by := data.Splitter{Kind: data.SplitKind(strings.ToLower(c.String("split"))), Fold: c.Int("fold"), Seed: seed}
	switch {
	case by.Kind != data.ByFolds && by.Kind != data.ByPaper && by.Kind != data.ByTime:
		return nil, fmt.Errorf("--split must be folds, paper or time, not %q", c.String("split"))
	case by.Kind != data.ByTime && c.IsSet("cut"):
		return nil, errors.New("--cut goes with --split time")
	case by.Fold < 1 || by.Fold > data.Folds:
		return nil, fmt.Errorf("--fold must be from 1 to %d, not %d", data.Folds, by.Fold)
	case all && c.IsSet("fold"):
		return nil, errors.New("--cv runs every fold, so it does not go with --fold")
	}
	log, err := readData(c, c.Args().Slice(), options)
	if err != nil {
		return nil, err
	}
	if by.Kind == data.ByTime {
		if by.Cut, err = log.ParseCut(c.String("cut")); err != nil {
			return nil, err
		}
	}
	if all {
		return study.Split(log, by.EveryFold()...)
	}
	return study.Split(log, by)
}

// everyFoldFlags are splitFlags for a command that takes all five folds unless told.
func everyFoldFlags() []cli.Flag {
	flags := splitFlags()
	flags[0].(*cli.IntFlag).DefaultText = "all five"
	return append(flags, &cli.BoolFlag{Name: "cv", Hidden: true})
}
