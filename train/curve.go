package train

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/ops"
)

const (
	// curveWindow is how many rows stand together in a batch. They are one learner's, so more would make a
	// batch's rows too much alike.
	curveWindow = 4
	// The batch is sized for about curveSteps steps, over which the rate falls evenly to zero.
	curveEpochs, curveSteps, curveRate = 6, 1000, 0.01
	// curveDecay is the weight decay for curveRows rows. Fewer need more.
	curveDecay, curveRows = 0.05, 100_000
)

// curvePhase trains the model's forgetting curve. It has no lesson if the definition has none.
func (r *run) curvePhase() phase {
	return phase{
		place: unrecorded, network: &r.curveNetwork, lesson: r.newCurveLesson,
		start: func(graph *ops.Graph) *Network { return newNetwork(graph, uint64(r.Config.Seed)) },
		left:  func(done int) (int, bool) { return curveEpochs - done, true },
	}
}

// curveLesson has a row for each skill of each answer.
type curveLesson struct {
	graph   *ops.Graph
	rows    *ops.Inputs
	windows []ops.Window
	rng     *rand.Rand
}

func (r *run) newCurveLesson() (lesson, error) {
	set, err := r.final()
	if err != nil {
		return nil, err
	}
	r.curve, err = set.NewCurve()
	if r.curve == nil {
		return nil, err
	}
	l := &curveLesson{graph: r.curve.Graph, rng: rand.New(rand.NewPCG(uint64(r.Config.Seed), 0))}
	l.rows, r.curve.Ranges = set.encoder.SkillRows(r.FinalLearners())
	for at, rows := 0, len(l.rows.Outcomes); at < rows; at += curveWindow {
		l.windows = append(l.windows, ops.Window{Start: int32(at), Len: int32(min(curveWindow, rows-at))})
	}
	if len(l.windows) == 0 { // no training answer has a skill
		return nil, nil
	}
	return l, nil
}

func (l *curveLesson) Graph() *ops.Graph { return l.graph }

func (l *curveLesson) epoch(n *Network) iter.Seq[part] {
	batch := max(8, min(len(l.windows)*curveEpochs/curveSteps, 1024))
	allSteps := curveEpochs * ((len(l.windows) + batch - 1) / batch)
	update := ops.Update{
		Decay:     float32(curveDecay * math.Sqrt(curveRows/float64(len(l.rows.Outcomes)))),
		LossScale: 1 / float32(batch*curveWindow),
	}
	p := part{inputs: l.rows, capacity: ops.Capacity{Windows: batch, WindowLen: curveWindow, Training: true}, share: 1}
	l.rng.Shuffle(len(l.windows), func(i, j int) { l.windows[i], l.windows[j] = l.windows[j], l.windows[i] })
	for windows := range slices.Chunk(l.windows, batch) {
		update.Rate = float32(curveRate * (1 - float64(n.Steps+len(p.steps))/float64(allSteps)))
		p.steps = append(p.steps, step{batch: windows, update: update})
	}
	if n.Epochs == curveEpochs { // the rate has fallen, so the last weights need no average
		p.steps[len(p.steps)-1].blend = math.Inf(1)
	}
	return slices.Values([]part{p})
}
