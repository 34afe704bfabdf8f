package assess

import (
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
)

// Behaviour says how good mastery is as a forecast of the next answer on a skill, and how it moves.
type Behaviour struct {
	Forecasts
	// Gaps has the same for the answers of each length of gap since their skill's last.
	Gaps []Gap `json:"by_gap"`

	// Rises is the share of right answers after which the skill's mastery is higher, and Falls of wrong
	// ones after which it is lower. Before and after are both taken at the time of the answer. An
	// answer counts once for each of its skills.
	Rises  float64 `json:"rises_after_right"`
	Falls  float64 `json:"falls_after_wrong"`
	Rights int     `json:"right_answers"`
	Wrongs int     `json:"wrong_answers"`
	// Away is empty unless the model is Timed.
	Away []Absence `json:"by_time_away,omitempty"`
}

// Absence is the mean mastery of the skills that learners have met, some time after their last answer.
type Absence struct {
	Name    string  `json:"away"`
	Seconds int64   `json:"seconds"`
	Mastery float64 `json:"mastery"`
}

const minute, hour, day = 60, 3600, 24 * 3600

var absences = [...]Absence{{"none", 0, 0}, {"1 hour", hour, 0}, {"1 day", day, 0}, {"1 week", 7 * day, 0},
	{"1 month", 30 * day, 0}, {"10 years", 3652 * day, 0}}

// MeasureMastery follows learners through the selected answers.
func MeasureMastery(trained *model.Model, s model.Selection) (Behaviour, error) {
	m, err := live.ForMastery(trained)
	if err == nil {
		err = m.Check(s.Log)
	}
	if err != nil {
		return Behaviour{}, err
	}
	tallies := make([]tally, len(s.Learners))
	parallel.Do(len(tallies), func(i int) { tallies[i] = follow(m, s.Log, s.Learners[i], s.From(i)) })
	var total tally
	for _, t := range tallies {
		total.add(t)
	}
	share := func(part float64, whole int) float64 { return part / float64(max(whole, 1)) }
	b := Behaviour{Forecasts: judge(total.guesses), Gaps: byGap(total.guesses, m.Timed()),
		Rights: total.answers[data.Right], Wrongs: total.answers[data.Wrong]}
	b.Rises = share(float64(total.expected[data.Right]), b.Rights)
	b.Falls = share(float64(total.expected[data.Wrong]), b.Wrongs)
	for i := 0; i < len(absences) && m.Timed(); i++ {
		b.Away = append(b.Away, absences[i])
		b.Away[i].Mastery = share(total.away[i], total.skills)
	}
	return b, nil
}

type tally struct {
	answers, expected [2]int // by outcome
	guesses           []guess
	skills            int
	away              [len(absences)]float64
}

func (t *tally) add(other tally) {
	for outcome := range t.answers {
		t.answers[outcome] += other.answers[outcome]
		t.expected[outcome] += other.expected[outcome]
	}
	t.guesses = append(t.guesses, other.guesses...)
	t.skills += other.skills
	for i, sum := range other.away {
		t.away[i] += sum
	}
}

func follow(m *live.Model, log *data.Log, learner int32, from int) (t tally) {
	l := m.NewLearner()
	start, end := log.Rows(learner)
	l.ObserveRows(log, start, from)
	for row := from; row < end; row++ {
		outcome, answer := log.Outcome[row], log.Answer(row)
		if outcome == data.Unanswered {
			continue
		}
		skills := m.Trained().SkillsOf(answer.Question)
		before := l.Mastery(answer.Time, skills...)
		if len(skills) > 0 {
			g := newGuess(m, l, skills, before, answer.Time)
			g.learner, g.outcome = learner, outcome
			t.guesses = append(t.guesses, g)
		}
		l.ObserveRows(log, row, row+1)
		for i, after := range l.Mastery(answer.Time, skills...) {
			t.answers[outcome]++
			if answer.Correct && after > before[i] || !answer.Correct && after < before[i] {
				t.expected[outcome]++
			}
		}
	}
	met := l.Skills()
	t.skills = len(met)
	for i := 0; i < len(absences) && m.Timed(); i++ {
		for _, mastery := range l.Mastery(l.Last().Add(time.Duration(absences[i].Seconds)*time.Second), met...) {
			t.away[i] += float64(mastery)
		}
	}
	return t
}
