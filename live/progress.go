package live

import (
	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
)

// progress is all that a model keeps of one learner. It does not grow with the number of answers. Its
// fields' names are those of a saved learner.
type progress struct {
	History *features.History
	// Skills names the skills met, in order of first meeting.
	Skills []string
	// States holds each member's carried state, end to end.
	States []float32

	// Tail holds the last answers, which a further row may yet join. Before is the way back to before them.
	Tail   data.Tail
	Before struct {
		History features.Undo
		Skills  int
		States  []float32
	}
}

// add takes in rows that Spell gave. One that joins an answer changes what the model should have seen,
// so the tail is then taken back and observed again.
func (p *progress) add(t *tracer, rows []Answer) {
	observed := len(p.Tail.Answers)
	for _, row := range rows {
		if p.Tail.Add(&t.model.Data, row) < observed {
			p.Before.History.Apply(p.History)
			p.Skills, observed = p.Skills[:p.Before.Skills], 0
			copy(p.States, p.Before.States)
		}
	}
	if open := p.Tail.Open; observed <= open {
		t.observe(p, p.Tail.Answers[observed:open], nil)
		p.Before.History.Begin(p.History)
		p.Before.Skills = len(p.Skills)
		p.Before.States = append(p.Before.States[:0], p.States...)
		observed = open
	}
	t.observe(p, p.Tail.Answers[observed:], &p.Before.History)
	p.Tail.Trim()
}
