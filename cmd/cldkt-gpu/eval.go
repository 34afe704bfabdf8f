package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/assess"
	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/model"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "measure a trained model on a log",
		ArgsUsage: "DIR [DATA...]",
		Description: "Answers that the model was fitted on are left out.\n\n" + examples(
			"cldkt-gpu eval run new.csv", "learners that the model has not met",
			"cldkt-gpu eval run log.csv", "train's test figures again",
			"cldkt-gpu eval run log.csv --ahead 50%", "and those for predicting many steps ahead",
			"cldkt-gpu eval run", "the same for a model of the built-in demo"),
		Flags: slices.Concat([]cli.Flag{
			&cli.IntFlag{Name: "fold", Usage: "measure only the test learners of fold `K`",
				DefaultText: "every learner"},
			fileFlag("predictions", "also write every probability to this `FILE`"),
			switchFlag("mastery", "also measure mastery, as a forecast of the next answer on each skill"),
			aheadFlag(), includeFittedFlag(), originsFlag(), jsonFlag(),
		}, deviceFlags(), dataFlags()),
		Action: runEval,
	}
}

func runEval(c *cli.Context) error {
	path := c.String("predictions")
	format, err := table.FormatOf(path)
	if err != nil {
		return err
	}
	horizon, err := readHorizon(c)
	if err != nil {
		return err
	}
	m, log, backend, err := readForScoring(c, false)
	if err != nil {
		return err
	}
	selected, err := selectAnswers(c, m, log)
	if err != nil {
		return err
	}
	assessed, err := m.Assess(backend, selected)
	if errors.Is(err, model.ErrAllFitted) {
		return fmt.Errorf("%w; --include-fitted scores them, which flatters the model", err)
	} else if err != nil {
		return err
	}
	if path != "" {
		if err := predictionTable(log, slices.Collect(selected.Among(assessed.Scores))).Save(c.Context, path,
			format); err != nil {
			return err
		}
	}
	behaviour, err := measureMastery(c, m, selected)
	if err != nil {
		return err
	}
	var ahead *assess.Ahead
	if horizon != nil {
		if ahead, err = assess.MeasureAhead(m, backend, selected, assessed.Scores, *horizon); err != nil {
			return err
		}
	}
	if !c.Bool("json") {
		printEvaluation(c.App.Writer, "", log, assessed.Evaluation)
		for _, line := range describeFitted(c, selected) {
			fmt.Fprintln(c.App.Writer, line)
		}
		printAhead(c.App.Writer, ahead)
		printBehaviour(c.App.Writer, behaviour, log.Protocol)
		return nil
	}
	for _, line := range describeFitted(c, selected) {
		say(c, aNote, "%s", line)
	}
	result := evalResult{m.Config.Model, log.Protocol, &selected.Fitted, c.Bool("include-fitted"),
		m.Training.Interrupted, behaviour, ahead, assessed}
	if selected.Unsure {
		result.Fitted = nil
	}
	return printJSON(c, result)
}

type evalResult struct {
	Model          string            `json:"model"`
	Protocol       data.Protocol     `json:"protocol"`
	Fitted         *int              `json:"fitted_answers"`
	IncludesFitted bool              `json:"includes_fitted"`
	Interrupted    bool              `json:"interrupted,omitempty"`
	Mastery        *assess.Behaviour `json:"mastery,omitempty"`
	Ahead          *assess.Ahead     `json:"ahead,omitempty"`
	model.Assessment
}

// selectAnswers takes everyone, or the test learners of --fold.
func selectAnswers(c *cli.Context, m *model.Model, log *data.Log) (_ model.Selection, err error) {
	learners := log.Everyone()
	if c.IsSet("fold") {
		learners, err = m.TestLearners(log, c.Int("fold"))
	}
	return m.Select(log, learners, c.Bool("include-fitted")), err
}

// describeFitted gives the lines that must go with the figures.
func describeFitted(c *cli.Context, s model.Selection) (lines []string) {
	if s.Fitted > 0 {
		format := "left out %d answers that the model was fitted on, or may have been; --include-fitted scores them too"
		if s.Exact {
			format = "left out %d answers that the model was fitted on; --include-fitted scores them too"
		}
		if c.Bool("include-fitted") {
			format = "these figures include %d answers that the model was fitted on, so they flatter it"
		}
		lines = append(lines, fmt.Sprintf(format, s.Fitted))
	}
	if s.Caveat != "" {
		lines = append(lines, s.Caveat)
	}
	return lines
}
