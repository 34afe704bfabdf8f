package live

import (
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Behaviour says how far mastery moves as a teacher expects.
type Behaviour struct {
	// Rises is the share of right answers after which the skill's mastery is higher, and Falls of wrong
	// ones after which it is lower. Before and after are both taken at the time of the answer. An
	// answer counts once for each of its skills.
	Rises  float64 `json:"rises_after_right"`
	Falls  float64 `json:"falls_after_wrong"`
	Rights int     `json:"right_answers"`
	Wrongs int     `json:"wrong_answers"`
	// AUC is how well mastery before an answer, averaged over its skills, foretells the outcome.
	AUC metrics.Figure `json:"auc"`
	// Away is empty unless the model is Timed.
	Away []Absence `json:"by_time_away,omitempty"`
}

// Absence is the mean mastery of the skills that learners have met, some time after their last answer.
type Absence struct {
	Name    string  `json:"away"`
	Seconds int64   `json:"seconds"`
	Mastery float64 `json:"mastery"`
}

const hour, day = 3600, 24 * 3600

var absences = [...]Absence{{"none", 0, 0}, {"1 hour", hour, 0}, {"1 day", day, 0}, {"1 week", 7 * day, 0},
	{"1 month", 30 * day, 0}, {"10 years", 3652 * day, 0}}

// Measure follows learners through the selected answers.
func (m *Model) Measure(s model.Selection) (Behaviour, error) {
	log, learners := s.Log, s.Learners
	if err := m.Check(log); err != nil {
		return Behaviour{}, err
	}
	tallies := make([]tally, len(learners))
	parallel.Do(len(learners), func(i int) { tallies[i] = m.tally(log, learners[i], s.From(i)) })
	var total tally
	for _, t := range tallies {
		total.add(t)
	}
	share := func(part float64, whole int) float64 { return part / float64(max(whole, 1)) }
	b := Behaviour{Rights: total.answers[data.Right], Wrongs: total.answers[data.Wrong], AUC: metrics.AUC(total.before, total.outcomes)}
	b.Rises, b.Falls = share(float64(total.expected[data.Right]), b.Rights), share(float64(total.expected[data.Wrong]), b.Wrongs)
	for i := 0; i < len(absences) && m.Timed(); i++ {
		b.Away = append(b.Away, absences[i])
		b.Away[i].Mastery = share(total.away[i], total.skills)
	}
	return b, nil
}

type tally struct {
	answers, expected [2]int // by outcome
	before            []float32
	outcomes          []data.Outcome
	skills            int
	away              [len(absences)]float64
}

func (t *tally) add(other tally) {
	for outcome := range t.answers {
		t.answers[outcome] += other.answers[outcome]
		t.expected[outcome] += other.expected[outcome]
	}
	t.before, t.outcomes = append(t.before, other.before...), append(t.outcomes, other.outcomes...)
	t.skills += other.skills
	for i, sum := range other.away {
		t.away[i] += sum
	}
}

func (m *Model) tally(log *data.Log, learner int32, from int) (t tally) {
	l := m.NewLearner()
	l.ObserveRows(log, int(log.Start[learner]), from)
	for row := from; row < int(log.Start[learner+1]); row++ {
		outcome, answer := log.Outcome[row], log.Answer(row)
		if outcome == data.Unanswered {
			continue
		}
		before := l.Mastery(answer.Time, answer.Skills...)
		l.ObserveRows(log, row, row+1)
		var mean float32
		for i, after := range l.Mastery(answer.Time, answer.Skills...) {
			mean += before[i] / float32(len(before))
			t.answers[outcome]++
			if answer.Correct && after > before[i] || !answer.Correct && after < before[i] {
				t.expected[outcome]++
			}
		}
		if len(before) > 0 {
			t.before, t.outcomes = append(t.before, mean), append(t.outcomes, outcome)
		}
	}
	t.skills = len(l.progress.Skills)
	for i := 0; i < len(absences) && m.Timed(); i++ {
		for _, mastery := range l.Mastery(l.Last().Add(time.Duration(absences[i].Seconds)*time.Second), l.progress.Skills...) {
			t.away[i] += float64(mastery)
		}
	}
	return t
}
