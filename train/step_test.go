package train

import (
	"math/rand/v2"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// stepper returns a function that takes the next training step, and says how many answers it held.
func stepper(t testing.TB, backend ops.Backend, config model.Config, log *data.Log) func() int {
	split, _ := log.FoldSplit(1, 1)
	c, err := Job{Log: log, Config: config}.newTrainingSet(split.Train, split.Train)
	if err != nil {
		t.Fatal(err)
	}
	lesson := &windowLesson{trainingSet: c}
	p := lesson.partOf(c.parts[0].Rows(), rand.New(rand.NewPCG(1, 1)))
	trainer := &trainer{lesson: lesson, backend: backend}
	if err := trainer.open(p, newNetwork(c.Graph(), 1)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trainer.close)
	update := ops.Update{Rate: 1e-3, LossScale: 1e-3}
	return func() int {
		batch := p.steps[update.Number%len(p.steps)].batch
		update.Number++
		if err := trainer.session.Step(batch, update); err != nil {
			t.Fatal(err)
		}
		return batch.Rows()
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	log := cohort{learners: 40, answers: 32, twoSkills: true}.log(t)
	forEachModel(t, func(t *testing.T, name string) {
		step := stepper(t, cpu.New(2), smallJob(t, name, log, nil).Config, log)
		if allocations := testing.AllocsPerRun(10, func() { step() }); allocations != 0 {
			t.Errorf("%v allocations a step", allocations)
		}
	})
}

func BenchmarkStep(b *testing.B) {
	log := cohort{learners: 600, answers: 77}.log(b)
	for name, shape := range map[string]struct {
		model    string
		settings map[string]float64
	}{
		"default": {model.Default, nil},
		"32x8":    {"cldkt", map[string]float64{"batch": 32, "dropout": 0}},
		"64x20":   {"cldkt", map[string]float64{"dim": 64, "slots": 20, "batch": 32, "dropout": 0}},
		"50x7":    {"cldkt", map[string]float64{"dim": 50, "slots": 7, "batch": 32, "dropout": 0}},
	} {
		b.Run(name, func(b *testing.B) {
			config, _ := model.Configure(shape.model, model.SizeOf(log), shape.settings)
			step, answers := stepper(b, cpu.New(0), config, log), 0
			for b.Loop() {
				answers += step()
			}
			b.ReportMetric(float64(answers)/b.Elapsed().Seconds(), "answers/s")
		})
	}
}
