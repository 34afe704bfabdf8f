package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/train/study"
)

func printRun(c *cli.Context, log *data.Log, r *study.Result) error {
	if c.Bool("json") {
		return printJSON(c, r)
	}
	w := c.App.Writer
	fmt.Fprintf(w, "%s on %s: best of %d epochs was %d; %.1f s", r.Model, r.Device, r.Epochs, r.BestEpoch, r.Seconds)
	if r.AnswersPerSecond > 0 {
		fmt.Fprintf(w, ", %.0f answers/s", r.AnswersPerSecond)
	}
	fmt.Fprintln(w)
	printMembers(w, r.Record)
	printEvaluation(w, "test ", log, *r.Test)
	_, err := fmt.Fprintln(w, "saved in", r.Out)
	return err
}

// printMembers says so when the model is not simply the best epoch of one network.
func printMembers(w io.Writer, r model.Record) {
	switch {
	case r.Members > 1 && r.Refit:
		fmt.Fprintf(w, "  the model averages %d networks, refitted on training and validation learners\n", r.Members)
	case r.Members > 1:
		fmt.Fprintf(w, "  the model averages %d networks\n", r.Members)
	case r.Refit:
		fmt.Fprintln(w, "  the model is refitted on training and validation learners")
	}
}

func printEvaluation(w io.Writer, kind string, log *data.Log, e metrics.Evaluation) {
	fmt.Fprintf(w, "%sAUC %v (%s)\n", kind, e.AUC, log.Summary.ProtocolLabel())
	fmt.Fprintf(w, "  within a skill %v, on learners' first 10 answers %v", e.SkillAUC, e.FirstAUC)
	if e.UnseenShare > 0 {
		fmt.Fprintf(w, ", on items that training never saw %v (%.3g%% of the answers)", e.UnseenAUC, 100*e.UnseenShare)
	}
	fmt.Fprintln(w)
	fmt.Fprintf(w, "accuracy %v, log loss %v, RMSE %v, calibration error %v, over %d answers\n", e.Accuracy, e.LogLoss,
		e.RMSE, e.ECE, e.Answers)
}

// foldsResult is the means over the folds.
type foldsResult struct {
	Model            string        `json:"model"`
	Device           string        `json:"device"`
	Protocol         data.Protocol `json:"protocol"`
	Members          int           `json:"members"`
	Refit            bool          `json:"refit"`
	AnswersPerSecond float64       `json:"answers_per_second"` // of one fold, while it shares the device
	Out              string        `json:"out"`
	study.Summary
}

func printFolds(c *cli.Context, log *data.Log, summary study.Summary, folder string) error {
	folds := summary.Folds
	all := foldsResult{folds[0].Model, folds[0].Device, log.Protocol, folds[0].Members, folds[0].Refit, 0,
		folder, summary}
	for _, r := range folds {
		all.AnswersPerSecond += r.AnswersPerSecond / float64(len(folds))
	}
	if c.Bool("json") {
		return printJSON(c, all)
	}
	w := c.App.Writer
	fmt.Fprintf(w, "%s on %s: %d folds in %.1f s\n", all.Model, all.Device, len(folds), all.Seconds)
	printMembers(w, folds[0].Record)
	for _, r := range folds {
		fmt.Fprintf(w, "  fold %d: test AUC %v (protocol %s), best of %d epochs was %d\n", r.Fold, r.Test.AUC,
			log.Protocol, r.Epochs, r.BestEpoch)
	}
	printEvaluation(w, "mean test ", log, all.Test.Evaluation)
	_, err := fmt.Fprintf(w, "standard deviation of the folds' AUC %v\nsaved in %s\n", all.Test.Deviation, folder)
	return err
}
