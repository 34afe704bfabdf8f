package traintest

import (
	"math/rand/v2"
	"testing"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

// Whole is a model's whole graph, and any curve's, at the default size and on real rows, as cases for any
// back end.
func Whole(t testing.TB, name string) []conformance.Case {
	t.Helper()
	class := Course
	class.Learners = 50 // so that some items are common, and others not
	log := Read(t, class.CSV(), data.Answers)
	m, err := model.New(configure(t, name, log, nil), log, log.Everyone())
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := m.Fit(log, log.Everyone())
	if err != nil {
		t.Fatal(err)
	}
	cases := []conformance.Case{caseOf(name, m.Graph(), &encoder.Encode([]int32{0, 1, 2}).Inputs)}
	curve, err := m.NewCurve()
	if err != nil {
		t.Fatal(err)
	} else if curve != nil {
		rows, _ := encoder.SkillRows([]int32{0, 1, 2})
		cases = append(cases, caseOf(name+"'s curve", curve.Graph, rows))
	}
	return cases
}

func caseOf(name string, graph *ops.Graph, rows *ops.Inputs) conformance.Case {
	// A weight that starts at zero would hide the gradients of all that lies behind it.
	for _, p := range graph.Params {
		start, noise := p.Init, ops.Normal(0.1)
		p.Init = func(rng *rand.Rand, i int) float32 { return start(rng, i) + noise(rng, i) }
	}
	second := int32(Course.Answers)
	return conformance.NewCase(name, func() *conformance.Fixture {
		return &conformance.Fixture{Graph: graph, Inputs: rows, Capacity: ops.Capacity{Windows: 3, WindowLen: 12, Slots: 2},
			First:  ops.Batch{{Len: 12, Save: true}, {Start: second, Len: 3, Slot: 1, Save: true}},
			Second: ops.Batch{{Start: 12, Len: 5, Load: true, Save: true}, {Start: second + 3, Len: 1, Slot: 1, Load: true}, {Start: 2 * second, Len: 7}}}
	})
}
