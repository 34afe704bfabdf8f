//go:build gpu

package gpu

import (
	"math"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/train"
)

// A whole run of each model on a few of the demo's learners: windows, carried state, validation and test.
func TestTrainingMatchesTheCPU(t *testing.T) {
	backend := card(t)
	log, err := data.Demo(data.Options{})
	must(t, err)
	for _, name := range model.Names() {
		t.Run(name, func(t *testing.T) {
			config, err := model.Configure(name, model.SizeOf(log), map[string]float64{"epochs": 2, "batch": 2, "window": 40, "dim": 32, "slots": 4})
			must(t, err)
			run := func(backend ops.Backend) *train.Result {
				split := data.Split{Train: []int32{0, 1, 2}, Valid: []int32{3}, Test: []int32{4}}
				result, err := train.Run(t.Context(), train.Job{Log: log, Split: split, Config: config, Backend: backend})
				must(t, err)
				return result
			}
			got, want := run(backend), run(cpu.New(1))
			for i, epoch := range want.Curve {
				if miss := math.Abs(float64(got.Curve[i].Loss - epoch.Loss)); !(miss < 1e-4) {
					t.Errorf("epoch %d has loss %g, want %g", epoch.Epoch, got.Curve[i].Loss, epoch.Loss)
				}
			}
			expectClose(t, got.TestScores, want.TestScores, 1e-4)
		})
	}
}
