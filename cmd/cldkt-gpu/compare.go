package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/report"
	"cldkt-gpu/train/study"
)

const comparisonPage = "comparison.html"

func compareCommand() *cli.Command {
	split := splitFlags()
	split[0].(*cli.IntFlag).DefaultText = "all five"
	return &cli.Command{
		Name:      "compare",
		Usage:     "train models on the same folds, and print them side by side",
		ArgsUsage: "[DATA...]",
		Description: "A settings flag applies to every model alike. A model's own settings follow its name.\n\n" + examples(
			"cldkt-gpu compare", "compare every model on the built-in demo",
			"cldkt-gpu compare log.csv --models dkt,akt,cldkt-plus", "compare three, on five folds",
			"cldkt-gpu compare log.csv --models cldkt,cldkt:dim=64:slots=20 --fold 1", "compare two sizes of one"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "models", Value: strings.Join(model.Names(), ","), Usage: "the `MODELS`, with commas between them"},
			&cli.StringFlag{Name: "report", Usage: "write the page of overlaid curves to this `FILE`", DefaultText: comparisonPage + " in --out", TakesFile: true},
			&cli.BoolFlag{Name: "cv", Hidden: true}, // all five folds are the default
		}, studyFlags(), deviceFlags(), split, dataFlags(), settingFlags()),
		Action: runCompare,
	}
}

func runCompare(c *cli.Context) error {
	shared := changedSettings(c)
	specs, err := study.ParseSpecs(c.String("models"), shared)
	if err != nil {
		return err
	}
	// A model's own seed changes its weights, never its folds.
	common, err := model.Configure(model.Default, model.Size{}, shared)
	if err != nil {
		return err
	}
	s, err := newStudyCommand(c)
	if err != nil {
		return err
	}
	d, err := readSplits(c, c.Bool("cv") || !slices.ContainsFunc([]string{"fold", "valid", "test"}, c.IsSet), uint64(common.Seed))
	if err != nil {
		return err
	}
	comparison, err := d.Compare(specs)
	if err != nil {
		return err
	}
	return s.do(comparison.Runs(), func() error {
		standings := comparison.Standings()
		t := standingsTable(d, standings, study.Hardware(comparison.Runs()))
		page := cmp.Or(c.String("report"), filepath.Join(s.Path, comparisonPage))
		if err := writeComparisonPage(s, page, d, standings, t); err != nil {
			return err
		}
		switch {
		case c.Bool("json"):
			return printJSON(c, struct {
				Protocol data.Protocol    `json:"protocol"`
				Best     string           `json:"best"`
				Models   []study.Standing `json:"models"`
				Out      string           `json:"out"`
				Report   string           `json:"report"`
			}{d.Log.Protocol, standings[0].Model, standings, s.Path, page})
		case s.format == "csv":
			return s.printTable(standingsSheet(d, standings))
		default:
			return s.printTable(t)
		}
	})
}

// writeComparisonPage draws the curves of the first fold.
func writeComparisonPage(s studyCommand, path string, d *study.Data, standings []study.Standing, t texttable.Table) error {
	page := report.Comparison{Source: sourceName(s.c.Args().Slice()), Data: d.Log.Summary,
		Table: report.Table{Header: t.Header, Rows: t.Rows}, Notes: t.Notes, Split: describeSplit(d.Splits[:1])}
	for _, m := range standings {
		page.Runs = append(page.Runs, report.Run{Name: m.Model, Record: m.Folds[0].Record})
	}
	err := report.WriteComparison(path, page)
	if err == nil {
		fmt.Fprintln(s.c.App.ErrWriter, "report:", path)
	}
	return err
}

func standingsTable(d *study.Data, standings []study.Standing, hardware string) texttable.Table {
	t := texttable.Table{Header: []string{"model", "test AUC", "against the best [95%]", "accuracy", "log loss", "epochs", "seconds", "training"}}
	for _, m := range standings {
		gap := "best"
		if m.AgainstBest != nil {
			gap = m.AgainstBest.String()
		}
		t.Add(m.Model, m.Test.String(), gap, m.Test.Accuracy.String(), m.Test.LogLoss.String(), fmt.Sprintf("%.0f", m.Epochs), fmt.Sprintf("%.1f", m.Seconds), m.Training)
	}
	over := describeSplit(d.Splits)
	if len(d.Splits) > 1 {
		over += ", as mean ± standard deviation"
	}
	t.Notes = []string{
		fmt.Sprintf("Test learners of %s (%s).", over, d.Log.Summary.ProtocolLabel()),
		fmt.Sprintf("Intervals are paired, from %d resamples of the test learners.", metrics.Resamples),
		fmt.Sprintf("Seconds are for all folds, on %s.", hardware),
	}
	if slices.ContainsFunc(standings, func(m study.Standing) bool { return m.Training != standings[0].Training }) {
		t.Notes = append(t.Notes, "The models differ in their training: --members 1 --refit 0 makes it the same for all.")
	}
	return t
}

// standingsSheet has one plain value in each cell.
func standingsSheet(d *study.Data, standings []study.Standing) texttable.Table {
	t := texttable.Table{Header: []string{"model", "protocol", "folds", "auc", "auc_std", "against_best", "against_best_low", "against_best_high",
		"accuracy", "log_loss", "ece", "epochs", "seconds", "training"}}
	for _, m := range standings {
		gap := metrics.Difference{}
		if m.AgainstBest != nil {
			gap = *m.AgainstBest
		}
		row := []string{m.Model, string(d.Log.Protocol), fmt.Sprint(len(m.Folds))}
		for _, figure := range []metrics.Figure{m.Test.AUC, m.Test.Deviation, gap.AUC, gap.Low, gap.High, m.Test.Accuracy, m.Test.LogLoss, m.Test.ECE} {
			row = append(row, sheetCell(figure))
		}
		t.Add(append(row, fmt.Sprintf("%.1f", m.Epochs), fmt.Sprintf("%.2f", m.Seconds), m.Training)...)
	}
	return t
}

func sheetCell(figure metrics.Figure) string {
	if math.IsNaN(float64(figure)) {
		return ""
	}
	return fmt.Sprintf("%.6f", figure)
}
