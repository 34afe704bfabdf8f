package live_test

import (
	"math"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
)

func TestQuick(t *testing.T) {
	log, _ := data.Demo(data.Options{})
	c, _ := model.Configure(model.Default, model.SizeOf(log), nil)
	m, _ := model.New(c, log, []int32{0, 1, 2})
	if _, err := m.Fit(log, []int32{0, 1, 2}); err != nil {
		t.Fatal(err)
	}
	m.Members = [][]float32{m.Graph().InitialWeights(1), m.Graph().InitialWeights(2)}
	want, _ := m.Score(cpu.New(1), log, []int32{5})
	lm, _ := live.New(m)
	l := lm.NewLearner()
	for i, p := range want {
		a := live.AnswerAt(log, int(log.Start[5])+i)
		if got := l.Predict(a.Question)[0]; !(math.Abs(float64(got-p)) < 1e-5) {
			t.Fatal(i, got, p)
		}
		if err := l.Observe(a); err != nil {
			t.Fatal(err)
		}
	}
	t.Log(l.Slots(l.Last()))
}
