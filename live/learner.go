package live

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"cldkt-gpu/model"
)

// Question is asked in the ids of the training log. Skills and items that the model does not know
// are welcome: they get its average difficulty, and a history of their own.
type Question struct {
	Skills []string
	Item   string
	// Time is read only by a Timed model. In a prediction, zero or any time before the learner's last
	// answer stands for the time of that answer.
	Time time.Time
}

// Answer is a question and how it went.
type Answer struct {
	Question
	Correct bool
}

// The reasons for which a Timed model refuses an answer.
var (
	ErrNoTime = errors.New("the model was trained on answers with times, so an answer needs its time")
	ErrLate   = errors.New("the answer is older than the learner's last; observe the history in order on a new learner")
)

// Learner is one learner's state. Its methods may run at once, unless one of them observes.
type Learner struct {
	model    *Model
	progress *model.Progress
}

// NewLearner starts a learner who has answered nothing.
func (m *Model) NewLearner() *Learner { return &Learner{m, m.trained.NewProgress()} }

// Answers counts the answers observed.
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

func (l *Learner) notBeforeLast(at time.Time) int64 {
	return max(at.UnixMilli(), l.progress.History.Overall.Time)
}

// Skills lists the skills that the learner has met, in order of first meeting.
func (l *Learner) Skills() []string { return slices.Clone(l.progress.Skills) }

// Observe takes in answers, oldest first. If it refuses one, it takes none.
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
	l.observe(len(answers), func(i int) Answer { return answers[i] })
	return nil
}

func (l *Learner) observe(count int, answer func(i int) Answer) {
	tracer := l.model.tracers.take()
	defer l.model.tracers.Put(tracer)
	tracer.Observe(l.progress, count, func(i int) (model.Question, bool) {
		a := answer(i)
		return model.Question{Skills: a.Skills, Item: a.Item, Time: a.Time.UnixMilli()}, a.Correct
	})
}

// Predict returns the probability of a right answer to each question, were it the next one asked.
func (l *Learner) Predict(questions ...Question) []float32 {
	tracer := l.model.tracers.take()
	defer l.model.tracers.Put(tracer)
	return tracer.Predict(l.progress, len(questions), func(i int) model.Question {
		q := &questions[i]
		return model.Question{Skills: q.Skills, Item: q.Item, Time: l.notBeforeLast(q.Time)}
	})
}

// Mastery returns, for each skill, the probability of a right answer to a typical item of it that
// the learner has not met, asked at the given time. Zero stands for the time of the last answer.
func (l *Learner) Mastery(at time.Time, skills ...string) []float32 {
	tracer := l.model.tracers.take()
	defer l.model.tracers.Put(tracer)
	return tracer.Mastery(l.progress, skills, l.notBeforeLast(at))
}

// Slots returns the paper's output for each memory slot (eq. 10-12). It fails if the model has none.
func (l *Learner) Slots(at time.Time) ([]float32, error) {
	readers, err := l.model.slotReaders()
	if err != nil {
		return nil, err
	}
	reader := readers.take()
	defer readers.Put(reader)
	return reader.Read(l.progress, l.notBeforeLast(at)), nil
}

// Standing is where a learner stands on one skill.
type Standing struct {
	Skill   string    `json:"skill_id"`
	Mastery float32   `json:"mastery"`
	Answers int       `json:"answers"`
	Last    time.Time `json:"last_answer,omitzero"` // zero if there is none, or the model is not Timed
}

// Standings is Mastery with the learner's practice of each skill.
func (l *Learner) Standings(at time.Time, skills ...string) []Standing {
	standings := make([]Standing, len(skills))
	for i, mastery := range l.Mastery(at, skills...) {
		visit := l.progress.Visit(skills[i])
		standings[i] = Standing{skills[i], mastery, int(visit.Count), l.timeOf(visit.Time, int(visit.Count))}
	}
	return standings
}

// Review returns at most limit of the skills that the learner has met, the least mastered at that
// time first.
func (l *Learner) Review(at time.Time, limit int) []Standing {
	standings := l.Standings(at, l.progress.Skills...)
	slices.SortStableFunc(standings, func(a, b Standing) int { return cmp.Compare(a.Mastery, b.Mastery) })
	return standings[:max(0, min(limit, len(standings)))]
}
