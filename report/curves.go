package report

import (
	"fmt"
	"slices"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/report/chart"
)

// Run is one training run, under the name that keys give it.
type Run struct {
	Name string
	model.Record
}

// trainingFigures overlays the runs' curves, as the paper's Fig. 6 does.
func trainingFigures(runs []Run, subtitle ...string) []*figure {
	if len(runs) == 0 {
		return nil
	}
	curves := func(name string, of func(model.Epoch) metrics.Figure) (lines []chart.Line) {
		for _, run := range runs {
			line := chart.Line{Name: run.Name}
			if len(runs) == 1 {
				line.Name = name
			}
			for _, epoch := range run.Curve {
				point := chart.Point{X: float64(epoch.Epoch), Y: float64(of(epoch))}
				line.Points = append(line.Points, point)
				if epoch.Epoch == run.BestEpoch {
					line.Dots = append(line.Dots, point)
				}
			}
			lines = append(lines, line)
		}
		return lines
	}
	frame := func(title, y string) chart.Frame {
		return chart.Frame{Title: title, Subtitle: subtitle, X: "Epoch", Y: y}
	}
	auc := chart.Lines{Frame: frame("Validation AUC by epoch", "AUC"), WholeX: true,
		Lines: curves("validation learners", func(e model.Epoch) metrics.Figure { return e.ValidAUC })}
	loss := chart.Lines{Frame: frame("Validation loss by epoch", "Log loss"), WholeX: true,
		Lines: curves("validation learners", func(e model.Epoch) metrics.Figure { return e.ValidLoss })}
	if len(runs) == 1 {
		loss.Title = "Loss by epoch"
		loss.Lines = append(loss.Lines,
			curves("training learners", func(e model.Epoch) metrics.Figure { return e.Loss })...)
	}
	return []*figure{
		newFigure("validation-auc", auc,
			"An epoch is one pass over the training learners. A dot marks the epoch with the best validation result."),
		newFigure("loss", loss,
			"Lower is better. Validation loss that climbs means that more training would only memorise."),
	}
}

// tested is an evaluation, under the name that keys give it.
type tested struct {
	name string
	*metrics.Evaluation
}

func testsOf(runs []Run) (tests []tested) {
	for _, run := range runs {
		if run.Test != nil {
			tests = append(tests, tested{run.Name, run.Test})
		}
	}
	return tests
}

// testFigures overlays the ROC and calibration curves. The subtitle says whose answers they are.
func testFigures(tests []tested, subtitle ...string) []*figure {
	if len(tests) == 0 {
		return nil
	}
	roc := chart.Lines{Diagonal: true, Frame: chart.Frame{Title: "ROC curve", Subtitle: subtitle,
		X: "False positive rate", Y: "True positive rate"}}
	calibration := chart.Lines{Diagonal: true, Frame: chart.Frame{Title: "Calibration", Subtitle: subtitle,
		X: "Predicted chance of a right answer", Y: "Share answered right"}}
	for _, test := range tests {
		curve := chart.Line{Name: fmt.Sprintf("%s, AUC %v", test.name, test.AUC)}
		for i, x := range test.ROC.FalsePositive[:min(len(test.ROC.FalsePositive), len(test.ROC.TruePositive))] {
			curve.Points = append(curve.Points, chart.Point{X: float64(x), Y: float64(test.ROC.TruePositive[i])})
		}
		bins := chart.Line{Name: fmt.Sprintf("%s, error %v", test.name, test.ECE)}
		for _, bin := range test.Calibration {
			bins.Points = append(bins.Points, chart.Point{X: bin.Predicted, Y: bin.Observed})
		}
		bins.Dots = bins.Points
		roc.Lines = append(roc.Lines, curve)
		calibration.Lines = append(calibration.Lines, bins)
	}
	return []*figure{
		newFigure("roc", roc, "The further above the diagonal, the better the model tells right answers from "+
			"wrong. The diagonal is guessing."),
		newFigure("calibration", calibration, "On the diagonal, answers given a 70% chance are right 70% of the "+
			"time. Each dot is one tenth of the range; those with few answers stray."),
	}
}

func metricsTable(tests []tested) Table {
	table := Table{Header: []string{"", "Answers", "AUC", "AUC within a skill", "AUC, first 10 answers",
		"AUC, unseen items", "Accuracy", "Log loss", "RMSE", "Calibration error"}}
	for _, t := range tests {
		row := []string{t.name, count(t.Answers)}
		for _, f := range []metrics.Figure{t.AUC, t.SkillAUC, t.FirstAUC, t.Accuracy, t.LogLoss, t.RMSE, t.ECE} {
			row = append(row, f.String())
		}
		unseen := "" // there are none, or the model's file is from before they were counted
		if t.UnseenShare > 0 {
			unseen = fmt.Sprintf("%v (%.3g%% of answers)", t.UnseenAUC, 100*t.UnseenShare)
		}
		table.Rows = append(table.Rows, slices.Insert(row, slices.Index(table.Header, "AUC, unseen items"), unseen))
	}
	return table
}
