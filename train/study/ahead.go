package study

import (
	"context"
	"fmt"

	"cldkt-gpu/assess"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// MeasureAhead has each trained model of a finished comparison predict its test answers several steps ahead.
func (r *Runner) MeasureAhead(ctx context.Context, c Comparison, horizon assess.Horizon) error {
	for _, entry := range c {
		if entry.outside() {
			continue
		}
		var forms [3][]metrics.Evaluation
		for _, run := range entry.Runs {
			if err := ctx.Err(); err != nil {
				return err
			}
			if r.quiet() {
				r.printf("%v: predicting ahead", run)
			}
			var ahead *assess.Ahead
			m, err := model.Load(run.modelPath())
			if err == nil {
				ahead, err = assess.MeasureAhead(m, r.Device.Backends[0], run.data.Tested(run.Split),
					run.Result.TestScores, horizon)
			}
			if err != nil {
				return fmt.Errorf("%v: %w", run, err)
			}
			for i, figures := range [...]metrics.Metrics{ahead.OneStep, ahead.NonAccumulative, ahead.Accumulative} {
				forms[i] = append(forms[i], metrics.Evaluation{Metrics: figures})
			}
		}
		mean := func(form int) metrics.Metrics { return assess.MeanOfFolds(forms[form], entry.Seeds).Metrics }
		entry.Ahead = &assess.Ahead{Horizon: horizon, OneStep: mean(0), NonAccumulative: mean(1), Accumulative: mean(2)}
	}
	return nil
}
