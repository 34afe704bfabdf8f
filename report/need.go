package report

import (
	"cmp"
	"math"
	"slices"
)

// Most skills of a real class are under the target, so being due does not tell who is in need. These
// rules do. They work on whole percents, so that a reader can check them against the page.
var rules = struct {
	// A weak skill is due, and under Weak after at least SkillAnswers answers. A learner is stuck on one
	// that is also Stuck points under the class's mean.
	Weak         int `json:"weak"`
	SkillAnswers int `json:"skillAnswers"`
	Stuck        int `json:"stuck"`
	// A learner is behind whose mean is at most the target, and under Weak or else Behind points under
	// the class's on the same skills. Nobody is judged on fewer than Answers answers.
	Behind  int `json:"behind"`
	Answers int `json:"answers"`
}{Weak: 50, SkillAnswers: 3, Stuck: 25, Behind: 15, Answers: 5}

// concern grades one standing.
type concern int

const (
	noConcern concern = iota
	weakSkill
	stuckOnSkill
)

// need is the verdict on a learner.
type need string

const (
	behind    need = "behind"
	stuck     need = "stuck"
	onTrack   need = "fine"
	tooLittle need = "unknown"
)

var mostUrgentFirst = []need{behind, stuck, onTrack, tooLittle}

// judge sums up each skill, gives each learner their verdict, and puts those in most need first.
func (c class) judge(learners []*learner) {
	for _, l := range learners {
		for i, position := range l.Skill {
			s := c.skills.all[position]
			s.Learners++
			s.sum += l.Mastery[i]
			s.Mastery = mean(s.sum, s.Learners)
			s.Bands[min(l.Mastery[i]*len(s.Bands)/100, len(s.Bands)-1)]++
		}
	}
	for _, l := range learners {
		l.judge(c.skills.all, inPercent(c.target()))
	}
	slices.SortStableFunc(learners, func(a, b *learner) int {
		return cmp.Or(slices.Index(mostUrgentFirst, a.Need)-slices.Index(mostUrgentFirst, b.Need), a.Mean-b.Mean,
			b.Answers-a.Answers)
	})
}

func (l *learner) judge(skills []*skill, target int) {
	own, others := 0, 0
	l.Concern = make([]concern, len(l.Skill))
	for i, position := range l.Skill {
		s, mastery := skills[position], l.Mastery[i]
		own += mastery
		others += s.Mastery
		if l.Due[i] != dueNow {
			continue
		}
		s.Due++
		if mastery < rules.Weak && l.Tried[i] >= rules.SkillAnswers {
			s.Weak++
			l.Concern[i] = weakSkill
			if s.Mastery-mastery >= rules.Stuck {
				l.Concern[i] = stuckOnSkill
			}
		}
	}
	l.Mean, l.ClassMean = mean(own, len(l.Skill)), mean(others, len(l.Skill))
	switch {
	case len(l.Skill) == 0 || l.Answers < rules.Answers:
		l.Need = tooLittle
	case l.Mean <= target && (l.Mean < rules.Weak || l.ClassMean-l.Mean >= rules.Behind):
		l.Need = behind
	case slices.Contains(l.Concern, stuckOnSkill):
		l.Need = stuck
	default:
		l.Need = onTrack
	}
}

func mean(sum, n int) int { return (sum + n/2) / max(n, 1) }

func inPercent[F float32 | float64](share F) int { return int(math.Round(100 * float64(share))) }
