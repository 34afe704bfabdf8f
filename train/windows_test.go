package train

import (
	"testing"

	"cldkt-gpu/data"
)

// Each answer must get what it would as the last of a short history of its own, which is one window.
func TestAWindowedModelKeepsHalfAWindowOfHistory(t *testing.T) {
	for protocol, least := range map[data.Protocol]int{data.Answers: 5, data.Paper: 0} {
		log := cohort{learners: 20, answers: 40, protocol: protocol}.log(t)
		forEachModel(t, func(t *testing.T, name string) {
			job := smallJob(t, name, log, map[string]float64{"window": 11, "epochs": 1})
			m := mustRun(t, job).Trained
			if !m.Windowed() {
				t.Skip("it carries its memory")
			}
			start, shortest := []int32{0}, 11
			var rows, histories []int32
			for learner, row := range log.RowsOf(job.Split.Test) {
				step := row - int(log.Start[learner])
				for earlier := row - step + m.Reach(step); earlier <= row; earlier++ {
					rows = append(rows, int32(earlier))
				}
				if step >= 11 {
					shortest = min(shortest, step-m.Reach(step))
				}
				start, histories = append(start, int32(len(rows))), append(histories, int32(len(histories)))
			}
			var want []float32
			alone := mustScore(t, m, log.Excerpt(start, rows), histories)
			for _, end := range start[1:] {
				want = append(want, alone[end-1])
			}
			expectClose(t, string(protocol), mustScore(t, m, log, job.Split.Test), want, 1e-5)
			if shortest != least {
				t.Errorf("under protocol %s a late answer has a history of %d, not %d", protocol, shortest, least)
			}
		})
	}
}
