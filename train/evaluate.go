package train

import (
	"cldkt-gpu/data"
)

// firstAnswers is how many of each learner's answers count as their cold start.
const firstAnswers = 10

// Evaluation is the metrics of some learners' answers, with the views that an overall AUC hides.
type Evaluation struct {
	Metrics
	// FirstAUC is the AUC on each learner's first 10 answers.
	FirstAUC Figure `json:"auc_first_10"`
	// SkillAUC is the mean AUC within a skill, weighted by answers. Knowing which skills are hard
	// earns nothing here.
	SkillAUC    Figure `json:"auc_within_skill"`
	Calibration []Bin  `json:"calibration,omitempty"`
	ROC         ROC    `json:"roc,omitzero"`
}

// SkillMetrics is the metrics of the answers that involve one skill.
type SkillMetrics struct {
	Skill string `json:"skill_id"`
	Metrics
}

type scored struct {
	p        []float32
	outcomes []data.Outcome
}

func (s *scored) add(p float32, outcome data.Outcome) {
	s.p, s.outcomes = append(s.p, p), append(s.outcomes, outcome)
}

// Evaluate measures p, which scores these learners' answers in turn: overall, and for each skill met.
func Evaluate(log *data.Log, learners []int32, p []float32) (Evaluation, []SkillMetrics) {
	var first scored
	bySkill, left := make([]scored, len(log.Skills)), p
	for _, learner := range learners {
		for answer := log.Start[learner]; answer < log.Start[learner+1]; answer, left = answer+1, left[1:] {
			if answer-log.Start[learner] < firstAnswers {
				first.add(left[0], log.Outcome[answer])
			}
			for _, skill := range log.SkillsOf(int(answer)) {
				bySkill[skill].add(left[0], log.Outcome[answer])
			}
		}
	}
	var skills []SkillMetrics
	var sum, weight Figure
	for skill, answers := range bySkill {
		if len(answers.p) == 0 {
			continue
		}
		metrics := Measure(answers.p, answers.outcomes)
		skills = append(skills, SkillMetrics{log.Skills[skill], metrics})
		if metrics.AUC >= 0 {
			sum, weight = sum+metrics.AUC*Figure(metrics.Answers), weight+Figure(metrics.Answers)
		}
	}
	outcomes := Outcomes(log, learners)
	return Evaluation{Measure(p, outcomes), AUC(first.p, first.outcomes), sum / weight, Calibration(p, outcomes), ROCOf(p, outcomes)}, skills
}

// MeanEvaluation returns the mean of each measure over the folds, and the standard deviation of their
// AUC. Answers is the total.
func MeanEvaluation(folds []Evaluation) (mean Evaluation, deviation Figure) {
	measures := func(e *Evaluation) []*Figure {
		return []*Figure{&e.AUC, &e.Accuracy, &e.LogLoss, &e.RMSE, &e.ECE, &e.FirstAUC, &e.SkillAUC}
	}
	var aucs []Figure
	for _, fold := range folds {
		mean.Answers += fold.Answers
		aucs = append(aucs, fold.AUC)
		for i, measure := range measures(&fold) {
			*measures(&mean)[i] += *measure / Figure(len(folds))
		}
	}
	_, deviation = Spread(aucs)
	return mean, deviation
}
