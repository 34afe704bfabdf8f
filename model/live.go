package model

import (
	"fmt"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// tracerRows is how many answers or questions a Tracer runs at once.
const tracerRows = 64

// Progress is all that a model keeps of one learner. It does not grow with the number of answers.
type Progress struct {
	History *features.History
	// Skills names the skills met, in order of first meeting.
	Skills []string
	// States holds each member's carried state, end to end.
	States []float32
}

// NewProgress is a learner who has answered nothing.
func (m *Model) NewProgress() *Progress {
	return &Progress{History: features.NewHistory(m.Timed()), States: make([]float32, len(m.Members)*m.graph.StateWidth)}
}

// ForMastery returns a model that gives the same mastery, and may give nothing else. One with a
// mastery stage leaves out its networks, which are nearly all the cost of following a learner.
func (m *Model) ForMastery() *Model {
	lean := *m
	if m.usesDifficulties() {
		lean.Members = nil
	}
	return &lean
}

// Visit tells how often and when a skill was last met.
func (p *Progress) Visit(skill string) features.Visit { return p.History.Skills[keyOf(skill)].Visit }

// Tracer runs the training graph a few rows at a time, from and to a learner's Progress. It is for
// one goroutine at a time.
type Tracer struct {
	model    *Model
	sessions []ops.Session // by member
	in       *ops.Inputs
	posed    posed
	batches  [1]ops.Batch
	logits   [tracerRows]float32
}

// NewTracer needs a back end that reads its inputs afresh on every call and holds nothing that must
// be closed, as the CPU with one thread does.
func (m *Model) NewTracer(backend ops.Backend) (*Tracer, error) {
	return m.newTracer(backend, m.graph, m.definition.Features)
}

func (m *Model) newTracer(backend ops.Backend, graph *ops.Graph, featureWidth int) (*Tracer, error) {
	if m.definition.Windowed {
		return nil, fmt.Errorf("%s rereads a window of answers and keeps no state of a learner, so it can score answered rows only; train %s for mastery and live use", m.Config.Model, Default)
	}
	t := &Tracer{model: m, in: newRows(featureWidth)}
	for _, weights := range m.Members {
		session, err := backend.Open(graph, t.in, ops.Capacity{Windows: tracerRows, WindowLen: tracerRows, Slots: 1})
		if err != nil {
			return nil, err
		}
		if err := session.Write(ops.Weights, weights); err != nil {
			return nil, err
		}
		t.sessions = append(t.sessions, session)
	}
	return t, nil
}

func newRows(featureWidth int) *ops.Inputs {
	in := &ops.Inputs{Outcomes: make([]uint8, tracerRows), Columns: make([]ops.Column, columns),
		Features: make([]int16, tracerRows*featureWidth), FeatureWidth: featureWidth}
	for c := range in.Columns {
		in.Columns[c].Keys = make([]int32, tracerRows)
	}
	skills := &in.Columns[SkillColumn]
	skills.Start = make([]int32, tracerRows+1)
	for row := range skills.Keys {
		skills.Keys[row] = int32(row)
	}
	return in
}

// fill makes the posed question a row of the inputs. Rows are filled in order, from 0.
func (t *Tracer) fill(row int, p *Progress) {
	skills := &t.in.Columns[SkillColumn]
	skills.Members = append(skills.Members[:skills.Start[row]], t.posed.skills...)
	skills.Start[row+1] = int32(len(skills.Members))
	t.in.Columns[ItemColumn].Keys[row] = t.posed.item
	t.in.Columns[CommonItemColumn].Keys[row] = t.model.ifCommon(t.posed.item)
	if width := t.model.definition.Features; width > 0 {
		t.model.describe(p.History, &t.posed.Question, t.in.Features[row*t.in.FeatureWidth:][:width])
	}
}

// sinceRestart counts the answers that the memory holds, and how many more it takes before it restarts.
func (t *Tracer) sinceRestart(p *Progress) (held, room int) {
	answers, window := int(p.History.Overall.Count), t.model.Config.Window
	if t.model.Carries() {
		return answers, tracerRows
	}
	return answers % window, window - answers%window
}

// Observe adds count answers, oldest first, to a learner's progress.
func (t *Tracer) Observe(p *Progress, count int, answer func(i int) (q Question, right bool)) {
	for done := 0; done < count; {
		held, room := t.sinceRestart(p)
		rows := min(count-done, room, tracerRows)
		for row := range rows {
			q, right := answer(done + row)
			t.model.poseByName(&t.posed, q)
			if len(t.sessions) > 0 {
				t.fill(row, p)
			}
			t.in.Outcomes[row] = data.Wrong
			if right {
				t.in.Outcomes[row] = data.Right
			}
			for _, skill := range t.posed.names {
				if p.Visit(skill).Count == 0 {
					p.Skills = append(p.Skills, skill)
				}
			}
			p.History.Record(&t.posed.Question, right)
		}
		t.batches[0] = append(t.batches[0][:0], ops.Window{Len: int32(rows), Load: held > 0, Save: true})
		t.run(p, nil)
		done += rows
	}
}

// Predict returns the probability of a right answer to each of count questions, were it asked next.
func (t *Tracer) Predict(p *Progress, count int, question func(i int) Question) []float32 {
	return t.probe(p, count, func(i, _ int) { t.model.poseByName(&t.posed, question(i)) })
}

// Mastery returns, for each skill, the probability of a right answer at this time to an item of the
// skill's usual difficulty that the learner has not met. A model with a mastery stage reads it there;
// any other is asked the question.
func (t *Tracer) Mastery(p *Progress, skills []string, time int64) []float32 {
	m := t.model
	pose := func(i, _ int) { m.poseByName(&t.posed, Question{Skills: skills[i : i+1], Time: time}) }
	if !m.usesDifficulties() {
		return t.probe(p, len(skills), pose)
	}
	mastery := make([]float32, len(skills))
	for i := range skills {
		pose(i, 0)
		t.fill(0, p)
		mastery[i] = float32(m.Mastery.Of(t.in.Features))
	}
	return mastery
}

// probe scores questions side by side, and leaves the progress as it is.
func (t *Tracer) probe(p *Progress, count int, pose func(i, row int)) []float32 {
	scores, done := make([]float32, count), 0
	held, _ := t.sinceRestart(p)
	for sums := range slices.Chunk(scores, tracerRows) {
		t.batches[0] = t.batches[0][:0]
		for row := range sums {
			pose(done+row, row)
			t.fill(row, p)
			t.batches[0] = append(t.batches[0], ops.Window{Start: int32(row), Len: 1, Load: held > 0})
		}
		t.run(p, sums)
		done += len(sums)
	}
	for i, sum := range scores {
		scores[i] = probability(sum, len(t.sessions))
	}
	return scores
}

// run takes every member through the batch, and adds their logits to sums.
func (t *Tracer) run(p *Progress, sums []float32) {
	width := t.model.graph.StateWidth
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
