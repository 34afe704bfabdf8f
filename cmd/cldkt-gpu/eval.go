package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "measure a trained model on a log",
		ArgsUsage: "DIR [DATA...]",
		Description: examples(
			"cldkt-gpu eval run new.csv", "learners that the model has not met",
			"cldkt-gpu eval run log.csv --fold 1", "train's test figures again",
			"cldkt-gpu eval run --fold 1", "the same for the built-in demo"),
		Flags: slices.Concat([]cli.Flag{
			&cli.IntFlag{Name: "fold", Usage: "measure only the test learners of fold `K`", DefaultText: "every learner"},
			&cli.StringFlag{Name: "predictions", Usage: "also write every probability to this CSV `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "mastery", Usage: "also measure how mastery follows right answers, wrong ones and time away"},
			jsonFlag(),
		}, deviceFlags(), dataFlags()),
		Action: runEval,
	}
}

// readModelAndData opens the DIR and DATA of a command that applies a trained model.
func readModelAndData(c *cli.Context, keepUnanswered bool) (*model.Model, *data.Log, error) {
	if !c.Args().Present() {
		return nil, nil, fmt.Errorf("name the run's folder: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	m, err := model.Load(c.Args().First())
	if err != nil {
		return nil, nil, err
	}
	log, err := readDataFor(c, m, c.Args().Tail(), keepUnanswered)
	return m, log, err
}

// readDataFor reads a log as the model's own was read, unless flags say otherwise.
func readDataFor(c *cli.Context, m *model.Model, paths []string, keepUnanswered bool) (*data.Log, error) {
	options, err := dataOptions(c)
	if err != nil {
		return nil, err
	}
	options.Trained, options.KeepUnanswered = &m.Data, keepUnanswered
	if !c.IsSet("protocol") {
		options.Protocol = m.Data.Protocol
	}
	return readData(paths, options)
}

func runEval(c *cli.Context) error {
	m, log, err := readModelAndData(c, false)
	if err != nil {
		return err
	}
	backends, err := chooseDevice(c)
	if err != nil {
		return err
	}
	describeLog(c, m, log)
	learners, err := learnersToMeasure(c, m, log)
	if err != nil {
		return err
	}
	scores, err := m.Score(backends[0], log, learners)
	if err != nil {
		return err
	}
	if path := c.String("predictions"); path != "" {
		if err := saveTable(c, predictionTable(log, predictionsOf(log, learners, scores)), path, formatOf(path)); err != nil {
			return err
		}
	}
	evaluation, skills := train.Evaluate(log, learners, scores)
	behaviour, err := measureMastery(c, m, log, learners)
	if err != nil {
		return err
	}
	if !c.Bool("json") {
		printEvaluation(c.App.Writer, "", log, evaluation)
		printBehaviour(c.App.Writer, behaviour, log.Protocol)
		return nil
	}
	return printJSON(c, struct {
		Model    string        `json:"model"`
		Protocol data.Protocol `json:"protocol"`
		train.Evaluation
		Mastery *live.Behaviour      `json:"mastery,omitempty"`
		Skills  []train.SkillMetrics `json:"skills"`
	}{m.Config.Model, log.Protocol, evaluation, behaviour, skills})
}

// learnersToMeasure is everyone, or the test learners of --fold in the kind of split that the model had.
func learnersToMeasure(c *cli.Context, m *model.Model, log *data.Log) ([]int32, error) {
	record, err := train.RecordOf(m)
	if err != nil {
		return nil, err
	}
	kind := "folds"
	if strings.HasPrefix(record.Split, paperSplitPrefix) {
		kind = "paper"
	}
	unseen := c.IsSet("fold") && (kind == "paper" || record.Split == splitName(kind, c.Int("fold")))
	if log.Summary.Checksum == m.Data.Checksum && !unseen {
		fmt.Fprintf(c.App.ErrWriter, "note: the model was trained on this log (split: %s), so these figures include learners that it learned from; "+
			"--fold with the model's own fold measures its test learners alone\n", record.Split)
	}
	if c.IsSet("fold") {
		split, err := splits[kind](log, c.Int("fold"), uint64(m.Config.Seed))
		return split.Test, err
	}
	return log.Everyone(), nil
}
