package zoo_test

import (
	"slices"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// The demo's epochs are a few steps each, so a run that is short of patience stops on its first plateau.
func TestNoModelCollapsesUnderAnyOfEightSeeds(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains every model to its end eight times")
	}
	log := must(data.Demo(data.Options{}))
	for _, name := range model.Names() {
		aucs := make([]metrics.Figure, 8)
		parallel.Do(len(aucs), func(i int) {
			config := must(model.Configure(name, model.SizeOf(log),
				map[string]float64{"seed": float64(i + 1), "members": 1, "refit": 0}))
			aucs[i] = must(train.Run(t.Context(), train.Job{Log: log, Split: must(log.FoldSplit(1, 1)), Config: config,
				Backend: cpu.New(1), SkipCurve: true})).Test.AUC
		})
		if !(slices.Min(aucs) > slices.Max(aucs)-0.04) {
			t.Errorf("%s has the AUCs %v", name, aucs)
		}
	}
}
