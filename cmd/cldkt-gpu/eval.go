package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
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
	options, err := dataOptions(c)
	if err != nil {
		return nil, nil, err
	}
	options.Trained, options.KeepUnanswered = &m.Data, keepUnanswered
	if !c.IsSet("protocol") {
		options.Protocol = m.Data.Protocol
	}
	log, err := readData(c.Args().Tail(), options)
	return m, log, err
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
	learners := make([]int32, len(log.Learners))
	for i := range learners {
		learners[i] = int32(i)
	}
	if c.IsSet("fold") {
		split, err := log.FoldSplit(c.Int("fold"), uint64(m.Config.Seed))
		if err != nil {
			return err
		}
		learners = split.Test
	} else if log.Summary.Checksum == m.Data.Checksum {
		fmt.Fprintln(c.App.ErrWriter, "note: the model was trained on this log, so these figures include its training learners; --fold K measures test learners alone")
	}
	scores, err := m.Score(backends[0], log, learners)
	if err != nil {
		return err
	}
	if path := c.String("predictions"); path != "" {
		if err := writePredictions(path, log, learners, scores); err != nil {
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
		printBehaviour(c.App.Writer, behaviour)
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

func writePredictions(path string, log *data.Log, learners []int32, scores []float32) error {
	rows := [][]string{{"user_id", "correct", "p"}}
	for _, learner := range learners {
		for _, outcome := range train.Outcomes(log, []int32{learner}) {
			rows = append(rows, []string{log.Learners[learner], strconv.Itoa(int(outcome)), fmt.Sprint(scores[len(rows)-1])})
		}
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return atomicfile.Write(path, text.Bytes())
}
