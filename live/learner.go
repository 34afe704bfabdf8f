package live

import (
	"errors"
	"slices"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/ops"
)

// Question is asked in the ids of the training log, and read as a cell of that log would be. Skills and
// items that the model does not know are welcome: they get its average difficulty, and a history of their
// own. In a prediction, a zero time or any before the learner's last answer stands for that answer's.
type Question = data.Question

// Answer is a question and how it went.
type Answer = data.Answer

// The reasons for which a Timed model refuses an answer.
var (
	ErrNoTime = errors.New("the model was trained on answers with times, so an answer needs its time")
	ErrLate   = errors.New("the answer is older than the learner's last; observe the history in order on a new learner")
)

// Learner is one learner's state. Its methods may run at once, unless one of them observes.
type Learner struct {
	model    *Model
	progress *progress
	target   float64
}

// NewLearner starts a learner who has answered nothing.
func (m *Model) NewLearner() *Learner {
	states := make([]float32, len(m.trained.Members)*m.trained.Graph().StateWidth)
	return &Learner{m, &progress{History: m.trained.NewHistory(m.trained.Curve != nil), States: states}, DefaultTarget}
}

// Answers counts the answers observed, each once however many rows it came in.
func (l *Learner) Answers() int { return int(l.progress.History.Overall.Count) }

// Last is the time of the last answer, or zero if there is none or the model is not Timed.
func (l *Learner) Last() time.Time {
	return l.timeOf(l.progress.History.Overall.Time, l.Answers())
}

func (l *Learner) timeOf(milliseconds int64, answers int) time.Time {
	if answers == 0 || !l.model.Timed() {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC()
}

func (l *Learner) notBeforeLast(at time.Time) time.Time {
	return time.UnixMilli(max(at.UnixMilli(), l.progress.History.Overall.Time))
}

// Skills lists the skills that the learner has met, in order of first meeting.
func (l *Learner) Skills() []string { return slices.Clone(l.progress.Skills) }

// Observe takes in answers, oldest first. If it refuses one, it takes none. Rows that a log would merge
// into one answer are merged here too, even from separate calls.
func (l *Learner) Observe(answers ...Answer) error {
	last := l.Last()
	for i := 0; i < len(answers) && l.model.Timed(); i++ {
		switch at := answers[i].Time; {
		case at.IsZero():
			return ErrNoTime
		case at.UnixMilli() < last.UnixMilli():
			return ErrLate
		default:
			last = at
		}
	}
	tracer := l.model.tracers.take()
	defer l.model.tracers.Put(tracer)
	l.progress.add(tracer, l.spell(answers))
	return nil
}

func (l *Learner) spell(answers []Answer) []Answer {
	rows := slices.Clone(answers)
	for i := range rows {
		rows[i].Question = l.model.trained.Spell(rows[i].Question)
	}
	return rows
}

// Predict returns the probability of a right answer to each question, were it the next one asked.
func (l *Learner) Predict(questions ...Question) []float32 {
	spelled := make([]Question, len(questions))
	for i, q := range questions {
		spelled[i] = l.model.trained.Spell(q)
	}
	return l.predict(spelled)
}

func (l *Learner) predict(spelled []Question) []float32 {
	for i := range spelled {
		spelled[i].Time = l.notBeforeLast(spelled[i].Time)
	}
	tracer := l.model.tracers.take()
	defer l.model.tracers.Put(tracer)
	return tracer.probe(l.progress, spelled, nil)
}

// Slots returns the paper's output for each memory slot (eq. 10-12). It fails if the model has none. Any
// features that the model reads are those of a question with no skill.
func (l *Learner) Slots(at time.Time) ([]float32, error) {
	readers, err := l.model.slotReaders()
	if err != nil {
		return nil, err
	}
	reader, m := readers.take(), l.model.trained
	defer readers.Put(reader)
	return reader.probe(l.progress, slices.Repeat([]Question{{Time: l.notBeforeLast(at)}}, m.Config.Slots),
		func(slot int, row []int16) {
			attention := row[m.Width():]
			clear(attention)
			attention[slot] = 1 / ops.FeatureUnit
		}), nil
}
