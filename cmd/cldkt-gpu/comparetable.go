package main

import (
	"fmt"
	"math"
	"slices"

	"cldkt-gpu/assess"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/metrics"
	"cldkt-gpu/train/study"
)

// aheadAUCs are the two forms' and then that with nothing hidden. An outside model has none.
func aheadAUCs(a *assess.Ahead) []metrics.Figure {
	if a == nil {
		return slices.Repeat([]metrics.Figure{metrics.Figure(math.NaN())}, 3)
	}
	return []metrics.Figure{a.NonAccumulative.AUC, a.Accumulative.AUC, a.OneStep.AUC}
}

func blankIfNone(figure metrics.Figure) string {
	if math.IsNaN(float64(figure)) {
		return ""
	}
	return figure.String()
}

func (k contest) table(ranked []study.Row) (t texttable.Table) {
	column := func(name string, wanted bool, cell func(m study.Row) string) {
		if !wanted {
			return
		}
		t.Header = append(t.Header, name)
		for i, m := range ranked {
			t.Rows[i] = append(t.Rows[i], cell(m))
		}
	}
	trained := func(format string, value func(m study.Row) float64) func(study.Row) string {
		return func(m study.Row) string {
			if m.Training == study.Outside {
				return ""
			}
			return fmt.Sprintf(format, value(m))
		}
	}
	t.Rows = make([][]string, len(ranked))
	column("model", true, func(m study.Row) string { return m.Model })
	column("test AUC", true, func(m study.Row) string { return m.Test.String() })
	column("against the best [95%]", true, func(m study.Row) string {
		if m.AgainstBest == nil {
			return "best"
		}
		return m.AgainstBest.String()
	})
	column("lowest seed", slices.ContainsFunc(ranked, hasSeeds), func(m study.Row) string {
		return slices.Min(m.Seeds).String()
	})
	column("first 10", true, func(m study.Row) string { return blankIfNone(m.Test.FirstAUC) })
	column("unseen items", ranked[0].Test.UnseenShare > 0, func(m study.Row) string {
		return blankIfNone(m.Test.UnseenAUC)
	})
	for i, name := range []string{"non-accumulative", "accumulative"} {
		column(name, k.horizon != nil, func(m study.Row) string { return blankIfNone(aheadAUCs(m.Ahead)[i]) })
	}
	column("accuracy", true, func(m study.Row) string { return m.Test.Accuracy.String() })
	column("log loss", true, func(m study.Row) string { return m.Test.LogLoss.String() })
	column("epochs", true, trained("%.0f", func(m study.Row) float64 { return m.Epochs }))
	column("seconds", true, trained("%.1f", func(m study.Row) float64 { return m.Seconds }))
	column("training", true, func(m study.Row) string { return m.Training })
	t.Notes = k.notes(ranked)
	return t
}

func hasSeeds(m study.Row) bool { return len(m.Seeds) > 1 }

func (k contest) notes(ranked []study.Row) (notes []string) {
	note := func(wanted bool, format string, args ...any) {
		if wanted {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	over, cover := describeSplit(k.Splits), "but not the seed, which --seeds adds"
	if len(k.Splits) > 1 {
		over += ", as mean ± standard deviation"
	}
	if k.SkipFirst {
		over += ", without each learner's first"
	}
	if slices.ContainsFunc(ranked, hasSeeds) {
		cover = "and the seeds of each model that has several"
	}
	fewer := ""
	if slices.ContainsFunc(ranked, func(m study.Row) bool { return m.Tuned != nil && m.Tuned[0].Trials < k.Trials }) {
		fewer = ", or as many as your fixed settings left"
	}
	var runs []*study.Run
	var trainings []string
	for _, entry := range k.entries {
		runs = append(runs, entry.Runs...)
		if entry.Training() != study.Outside {
			trainings = append(trainings, entry.Training())
		}
	}
	note(true, "Test answers of %s (%s).", over, k.Log.Summary.ProtocolLabel())
	note(len(ranked) > 1, "Intervals are paired and allow for %d models. They cover the choice of test learners, %s.",
		len(ranked), cover)
	note(k.Seeds > 1, "Figures are means over %d seeds.", k.Seeds)
	note(k.Trials > 0 && trainings != nil,
		"Each model trained here had %d trials on each fold's validation learners%s.", k.Trials, fewer)
	note(ranked[0].Test.UnseenShare > 0, "Items that training never saw are %.3g%% of the test answers.",
		100*ranked[0].Test.UnseenShare)
	note(k.horizon != nil, "The non-accumulative and accumulative AUC are on %v, with those outcomes hidden.",
		k.horizon)
	note(trainings != nil, "Seconds are for all of a model's tested runs, on %s.", study.Hardware(runs))
	note(len(slices.Compact(slices.Clone(trainings))) > 1,
		"The models differ in their ensemble or refit, which lift any model.")
	lifted := slices.ContainsFunc(trainings, func(t string) bool { return t != study.OneNetwork })
	note(len(trainings) < len(ranked) && lifted,
		"If an outside model is one network that did not train on the validation learners, --members 1 --refit 0 "+
			"gives the others its terms.")
	return notes
}

// sheet has one plain value in each cell.
func (k contest) sheet(ranked []study.Row, verdict string) texttable.Table {
	t := texttable.Table{Header: []string{"model", "protocol", "folds", "auc", "auc_std", "against_best",
		"against_best_low", "against_best_high",
		"accuracy", "log_loss", "ece", "epochs", "seconds", "training", "seeds", "auc_seed_std", "auc_first_10",
		"auc_unseen_items", "unseen_items_share",
		"auc_non_accumulative", "auc_accumulative", "auc_one_step", "verdict"}}
	cells := func(figures ...metrics.Figure) (texts []string) {
		for _, figure := range figures {
			texts = append(texts, sheetCell(figure))
		}
		return texts
	}
	for _, m := range ranked {
		gap := metrics.Difference{}
		if m.AgainstBest != nil {
			gap = *m.AgainstBest
		}
		_, bySeed := metrics.Spread(m.Seeds)
		t.Add(slices.Concat([]string{m.Model, string(k.Log.Protocol), fmt.Sprint(len(k.Splits))},
			cells(m.Test.AUC, m.Test.Deviation, gap.AUC, gap.Low, gap.High, m.Test.Accuracy, m.Test.LogLoss,
				m.Test.ECE),
			[]string{fmt.Sprintf("%.1f", m.Epochs), fmt.Sprintf("%.2f", m.Seconds), m.Training,
				fmt.Sprint(len(m.Seeds))},
			cells(bySeed, m.Test.FirstAUC, m.Test.UnseenAUC, m.Test.UnseenShare), cells(aheadAUCs(m.Ahead)...),
			[]string{verdict})...)
	}
	return t
}

func sheetCell(figure metrics.Figure) string {
	if math.IsNaN(float64(figure)) {
		return ""
	}
	return fmt.Sprintf("%.6f", figure)
}
