package live

import (
	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/data/features"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// tracerRows is how many answers or questions a tracer runs at once.
const tracerRows = 64

// tracer runs the training graph a few rows at a time, from and to a learner's progress. It is for one
// goroutine at a time.
type tracer struct {
	model    *model.Model
	sessions []ops.Session // by member
	sheet    *encode.Sheet
	batches  [1]ops.Batch
	logits   [tracerRows]float32

	// curve is nil unless the model has one.
	curve  ops.Session
	skills encode.SkillSheet
}

// newTracer needs a back end that reads its inputs afresh on every call and holds nothing that must
// be closed, as the CPU with one thread does.
func newTracer(m *model.Model, backend ops.Backend, graph *ops.Graph, spareFeatures int) (_ *tracer, err error) {
	t := &tracer{model: m, sheet: m.NewSheet(tracerRows, spareFeatures)}
	for _, weights := range m.Members {
		session, err := open(backend, graph, t.sheet.Inputs(), weights)
		if err != nil {
			return nil, err
		}
		t.sessions = append(t.sessions, session)
	}
	if m.Curve != nil {
		t.skills = m.NewSkillSheet(tracerRows, m.Curve.Ranges)
		t.curve, err = open(backend, m.Curve.Graph, t.skills.Inputs(), m.Curve.Weights)
	}
	return t, err
}

func open(backend ops.Backend, graph *ops.Graph, inputs *ops.Inputs, weights []float32) (ops.Session, error) {
	session, err := backend.Open(graph, inputs, ops.Capacity{Windows: tracerRows, WindowLen: tracerRows, Slots: 1})
	if err != nil {
		return nil, err
	}
	return session, session.Write(ops.Weights, weights)
}

// sinceRestart counts the answers that the memory holds, and how many more it takes before it restarts.
func (t *tracer) sinceRestart(p *progress) (held, room int) {
	answers, window := int(p.History.Overall.Count), t.model.Config.Window
	if t.model.Carries() {
		return answers, tracerRows
	}
	return answers % window, window - answers%window
}

// observe adds answers, oldest first, to a learner's progress. With an undo, they can be taken back.
func (t *tracer) observe(p *progress, answers []Answer, undo *features.Undo) {
	for len(answers) > 0 {
		held, room := t.sinceRestart(p)
		rows := min(len(answers), room, tracerRows)
		t.sheet.Clear()
		for _, answer := range answers[:rows] {
			var q *features.Question
			if len(t.sessions) > 0 {
				q, _ = t.sheet.Add(p.History, answer)
			} else {
				q = t.sheet.Pose(answer.Question)
			}
			for i, skill := range t.model.SkillsOf(answer.Question) {
				if p.History.Skills[q.Skills[i]].Count == 0 {
					p.Skills = append(p.Skills, skill)
				}
			}
			if undo != nil {
				undo.Note(p.History, q)
			}
			p.History.Record(q, answer.Correct)
		}
		t.batches[0] = append(t.batches[0][:0], ops.Window{Len: int32(rows), Load: held > 0, Save: true})
		t.run(p, nil)
		answers = answers[rows:]
	}
}

// probe scores questions side by side, each as if it were asked next. Adjust may change a row's features.
func (t *tracer) probe(p *progress, questions []Question, adjust func(i int, row []int16)) []float32 {
	scores := make([]float32, len(questions))
	held, _ := t.sinceRestart(p)
	for done := 0; done < len(scores); done += tracerRows {
		sums := scores[done:min(done+tracerRows, len(scores))]
		t.sheet.Clear()
		t.batches[0] = t.batches[0][:0]
		for row := range sums {
			if _, described := t.sheet.Add(p.History, data.Answer{Question: questions[done+row]}); adjust != nil {
				adjust(done+row, described)
			}
			t.batches[0] = append(t.batches[0], ops.Window{Start: int32(row), Len: 1, Load: held > 0})
		}
		t.run(p, sums)
	}
	for i, sum := range scores {
		scores[i] = model.Probability(sum, len(t.sessions))
	}
	return scores
}

// run takes every member through the batch, and adds their logits to sums.
func (t *tracer) run(p *progress, sums []float32) {
	t.sheet.Finish()
	width := t.model.Graph().StateWidth
	for member, session := range t.sessions {
		state := p.States[member*width:][:width]
		mustFit(session.Write(ops.State, state))
		mustFit(session.Predict(t.batches[:], t.logits[:]))
		if t.batches[0][0].Save {
			mustFit(session.Read(ops.State, state))
		}
		for row := range sums {
			sums[row] += t.logits[row]
		}
	}
}

// mustFit stops on the only errors that a CPU session has: sizes that this file got wrong.
func mustFit(err error) {
	if err != nil {
		panic(err)
	}
}
