package live

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/data/features"
)

// DefaultTarget is the mastery at or under which a skill is due for practice.
const DefaultTarget = 0.8

// horizon is how far ahead a due time is looked for.
const horizon = 3652 * 24 * time.Hour

// Due says when a skill needs practice.
type Due string

// DueLater comes with a time. A model that is not Timed never gives it.
const (
	DueNow   Due = "now"
	DueLater Due = "later"
	DueNever Due = "never"
)

// Evidence says how much of a mastery rests on the learner's own answers on the skill. The rest comes from
// other skills and other learners.
type Evidence string

// The grades of evidence: no answers, 1 or 2, 3 to 9, and more.
const (
	NoEvidence     Evidence = "none"
	LittleEvidence Evidence = "little"
	SomeEvidence   Evidence = "some"
	MuchEvidence   Evidence = "much"
)

// EvidenceOf grades a count of answers.
func EvidenceOf(answers int) Evidence {
	grade, _ := slices.BinarySearch([]int{0, 2, 9}, answers)
	return [...]Evidence{NoEvidence, LittleEvidence, SomeEvidence, MuchEvidence}[grade]
}

// Standing is where a learner stands on one skill.
type Standing struct {
	Skill    string    `json:"skill_id"`
	Mastery  float32   `json:"mastery"`
	Answers  int       `json:"answers"`
	Right    int       `json:"right"`
	Evidence Evidence  `json:"evidence"`
	Last     time.Time `json:"last_answer,omitzero"` // zero if there is none, or the model is not Timed
	Due      Due       `json:"due"`
	DueAt    time.Time `json:"due_at,omitzero"` // zero unless it is DueLater
}

// CheckTarget refuses a target that no mastery could be on both sides of.
func CheckTarget(target float64) error {
	if !(target > 0 && target < 1) {
		return fmt.Errorf("a target is a chance between 0 and 1, such as %v, not %v", DefaultTarget, target)
	}
	return nil
}

// WithTarget returns the same learner, whose skills are due at another mastery than DefaultTarget.
func (l *Learner) WithTarget(target float64) *Learner { return &Learner{l.model, l.progress, target} }

// Mastery returns, for each skill, the probability of a right answer to a typical item of it that
// the learner has not met, asked at the given time. Zero stands for the time of the last answer.
func (l *Learner) Mastery(at time.Time, skills ...string) []float32 {
	f := l.forecast(skills)
	defer l.model.tracers.Put(f.tracer)
	return l.masteryAt(&f, at)
}

func (l *Learner) forecast(skills []string) forecast {
	spelled := make([]string, len(skills))
	for i, skill := range skills {
		spelled[i] = l.model.trained.Data.ID(skill)
	}
	return forecast{tracer: l.model.tracers.take(), progress: l.progress, skills: spelled}
}

// wait is how long after the last answer a time is, as far as the model can tell.
func (l *Learner) wait(at time.Time) int64 {
	if l.Last().IsZero() {
		return 0
	}
	return l.notBeforeLast(at).UnixMilli() - l.Last().UnixMilli()
}

func (l *Learner) masteryAt(f *forecast, at time.Time) []float32 {
	points, wait := make([]point, len(f.skills)), l.wait(at)
	for i := range points {
		points[i] = point{i, wait}
	}
	return f.at(points)
}

// Practised counts the learner's answers on a skill, and the right ones.
func (l *Learner) Practised(skill string) (answers, right int) {
	trace := l.traceOf(skill)
	return int(trace.Count), int(trace.Rights)
}

// LastMet gives the time of the learner's last answer on a skill that they have met, and how many answers back it is.
func (l *Learner) LastMet(skill string) (at time.Time, answersAgo int) {
	trace := l.traceOf(skill)
	return l.timeOf(trace.Time, int(trace.Count)), l.Answers() - int(trace.Step)
}

func (l *Learner) traceOf(skill string) features.Trace {
	return l.progress.History.Skills[encode.Key(l.model.trained.Data.ID(skill))]
}

// Standings is Mastery with the evidence behind it, and when each skill is due for practice.
func (l *Learner) Standings(at time.Time, skills ...string) []Standing {
	f := l.forecast(skills)
	defer l.model.tracers.Put(f.tracer)
	standings := make([]Standing, len(skills))
	var waiting []point
	for i, mastery := range l.masteryAt(&f, at) {
		t := l.progress.History.Skills[encode.Key(f.skills[i])]
		standings[i] = Standing{skills[i], mastery, int(t.Count), int(t.Rights), EvidenceOf(int(t.Count)),
			l.timeOf(t.Time, int(t.Count)), DueNever, time.Time{}}
		if mastery <= float32(l.target) {
			standings[i].Due = DueNow
		} else if !l.Last().IsZero() {
			waiting = append(waiting, point{i, l.wait(at)})
		}
	}
	for i, wait := range f.crossings(waiting, float32(l.target)) {
		if s := &standings[waiting[i].skill]; wait >= 0 {
			// Up to a whole second, as the search is no finer.
			s.Due, s.DueAt = DueLater, time.UnixMilli(l.Last().UnixMilli()+wait+999).Truncate(time.Second).UTC()
		}
	}
	return standings
}

// Review returns at most limit of the skills that the learner has met, the least mastered at that
// time first.
func (l *Learner) Review(at time.Time, limit int) []Standing {
	mastery, order := l.Mastery(at, l.progress.Skills...), make([]int, len(l.progress.Skills))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(mastery[a], mastery[b]) })
	var weakest []string
	for _, i := range order[:max(0, min(limit, len(order)))] {
		weakest = append(weakest, l.progress.Skills[i])
	}
	return l.Standings(at, weakest...)
}
