package metrics

import (
	"fmt"
	"iter"
	"math"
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

// Scored is one answer with the probability that it was given.
type Scored struct {
	P       float32
	Outcome Outcome
	// Step counts the learner's earlier answers, and Skills numbers this one's from 0.
	Step   int
	Skills []int32
}

type scores struct {
	p        []float32
	outcomes []Outcome
}

func (s *scores) add(answer Scored) {
	s.p, s.outcomes = append(s.p, answer.P), append(s.outcomes, answer.Outcome)
}

// Evaluate measures answers overall, and for each of so many skills.
func Evaluate(answers iter.Seq[Scored], skills int) (Evaluation, []Metrics) {
	var all, first scores
	bySkill := make([]scores, skills)
	for answer := range answers {
		if all.add(answer); answer.Step < firstAnswers {
			first.add(answer)
		}
		for _, skill := range answer.Skills {
			bySkill[skill].add(answer)
		}
	}
	measured := make([]Metrics, skills)
	var sum, weight Figure
	for skill, s := range bySkill {
		if measured[skill] = Measure(s.p, s.outcomes); measured[skill].AUC >= 0 {
			sum, weight = sum+measured[skill].AUC*Figure(len(s.p)), weight+Figure(len(s.p))
		}
	}
	return Evaluation{Measure(all.p, all.outcomes), AUC(first.p, first.outcomes), sum / weight, Calibration(all.p, all.outcomes), ROCOf(all.p, all.outcomes)}, measured
}

// Mean is the mean of each measure over some folds. Answers is their total.
type Mean struct {
	Evaluation
	// Deviation is the sample standard deviation of the folds' AUC, which one fold does not have.
	Deviation Figure `json:"auc_std"`
}

// MeanOf averages folds.
func MeanOf(folds []Evaluation) (mean Mean) {
	measures := func(e *Evaluation) []*Figure {
		return []*Figure{&e.AUC, &e.Accuracy, &e.LogLoss, &e.RMSE, &e.ECE, &e.FirstAUC, &e.SkillAUC}
	}
	for _, fold := range folds {
		mean.Answers += fold.Answers
		for i, measure := range measures(&fold) {
			*measures(&mean.Evaluation)[i] += *measure / Figure(len(folds))
		}
	}
	var squares Figure
	for _, fold := range folds {
		squares += (fold.AUC - mean.AUC) * (fold.AUC - mean.AUC)
	}
	mean.Deviation = Figure(math.Sqrt(float64(squares) / float64(len(folds)-1)))
	return mean
}

// String is the AUC, with the folds' standard deviation if there are several.
func (m Mean) String() string {
	if !(m.Deviation >= 0) {
		return m.AUC.String()
	}
	return fmt.Sprintf("%v ± %v", m.AUC, m.Deviation)
}
