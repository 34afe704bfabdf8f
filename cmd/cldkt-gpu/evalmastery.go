package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/assess"
	"cldkt-gpu/data"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// measureMastery returns nil unless --mastery is given.
func measureMastery(c *cli.Context, m *model.Model, selected model.Selection) (*assess.Behaviour, error) {
	if !c.Bool("mastery") {
		return nil, nil
	}
	behaviour, err := assess.MeasureMastery(m, selected)
	return &behaviour, err
}

func printBehaviour(w io.Writer, b *assess.Behaviour, protocol data.Protocol) {
	if b == nil {
		return
	}
	fmt.Fprintf(w, "\nmastery as a forecast of the next answer on its skill (protocol %s), with the smoothed share "+
		"of right answers in brackets:\n", protocol)
	t := texttable.Table{Header: []string{"gap", "answers", "AUC", "log loss", "calibration error",
		"AUC within a learner", "log loss within"}}
	for _, gap := range append([]assess.Gap{{Name: "all", Forecasts: b.Forecasts}}, b.Gaps...) {
		row := []string{gap.Name, fmt.Sprint(gap.Answers)}
		figures := func(q assess.Quality) []metrics.Figure {
			return []metrics.Figure{q.AUC, q.LogLoss, q.ECE, q.WithinLearner.AUC, q.WithinLearner.LogLoss}
		}
		for i, figure := range figures(gap.Quality) {
			row = append(row, fmt.Sprintf("%v (%v)", figure, figures(gap.Baseline)[i]))
		}
		t.Add(row...)
	}
	fmt.Fprint(w, texttable.Formats["text"](t))
	fmt.Fprintf(w, "mastery rises after %.1f%% of %d right answers, and falls after %.1f%% of %d wrong ones\n",
		100*b.Rises, b.Rights, 100*b.Falls, b.Wrongs)
	for i, away := range b.Away {
		if i == 0 {
			fmt.Fprintln(w, "mean mastery by time away:")
		}
		fmt.Fprintf(w, "  %-9s %.3f\n", away.Name, away.Mastery)
	}
}
