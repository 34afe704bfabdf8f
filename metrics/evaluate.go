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
	// UnseenAUC is the AUC on items that training never saw, and UnseenShare their share of the answers.
	UnseenAUC   Figure `json:"auc_unseen_items"`
	UnseenShare Figure `json:"unseen_items_share"`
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
	// Unseen says that training never saw its item.
	Unseen bool
}

type scores struct {
	p        []float32
	outcomes []Outcome
}

func (s *scores) add(answer Scored) {
	s.p = append(s.p, answer.P)
	s.outcomes = append(s.outcomes, answer.Outcome)
}

// Evaluate measures answers overall, and for each of so many skills.
func Evaluate(answers iter.Seq[Scored], skills int) (Evaluation, []Metrics) {
	var all, first, unseen scores
	bySkill := make([]scores, skills)
	for answer := range answers {
		all.add(answer)
		if answer.Step < firstAnswers {
			first.add(answer)
		}
		if answer.Unseen {
			unseen.add(answer)
		}
		for _, skill := range answer.Skills {
			bySkill[skill].add(answer)
		}
	}
	measured := make([]Metrics, skills)
	var sum, weight Figure
	for skill, s := range bySkill {
		measured[skill] = Measure(s.p, s.outcomes)
		if measured[skill].AUC >= 0 {
			sum += measured[skill].AUC * Figure(len(s.p))
			weight += Figure(len(s.p))
		}
	}
	return Evaluation{Measure(all.p, all.outcomes), AUC(first.p, first.outcomes), AUC(unseen.p, unseen.outcomes),
		Figure(len(unseen.p)) / Figure(len(all.p)),
		sum / weight, Calibration(all.p, all.outcomes), ROCOf(all.p, all.outcomes)}, measured
}

// Mean is the mean of each measure over some folds. Answers is their total.
type Mean struct {
	Evaluation
	// Deviation is the sample standard deviation of the folds' AUC, which one fold does not have.
	Deviation Figure `json:"auc_std"`
}

// MeanOf averages folds. The AUC on unseen items is that of the folds that have one.
func MeanOf(folds []Evaluation) (mean Mean) {
	measures := func(e *Evaluation) []*Figure {
		return []*Figure{&e.AUC, &e.Accuracy, &e.LogLoss, &e.RMSE, &e.ECE, &e.FirstAUC, &e.SkillAUC, &e.UnseenShare}
	}
	var aucs []Figure
	var withUnseen Figure
	for _, fold := range folds {
		mean.Answers += fold.Answers
		aucs = append(aucs, fold.AUC)
		for i, measure := range measures(&fold) {
			*measures(&mean.Evaluation)[i] += *measure / Figure(len(folds))
		}
		if fold.UnseenAUC >= 0 {
			mean.UnseenAUC += fold.UnseenAUC
			withUnseen++
		}
	}
	mean.UnseenAUC /= withUnseen
	_, mean.Deviation = Spread(aucs)
	return mean
}

// Spread returns the mean and the sample standard deviation, which one figure does not have.
func Spread(figures []Figure) (mean, deviation Figure) {
	var squares Figure
	for _, figure := range figures {
		mean += figure / Figure(len(figures))
	}
	for _, figure := range figures {
		squares += (figure - mean) * (figure - mean)
	}
	if len(figures) < 2 {
		return mean, Figure(math.NaN())
	}
	return mean, Figure(math.Sqrt(float64(squares) / float64(len(figures)-1)))
}

// String is the AUC, with the folds' standard deviation if there are several.
func (m Mean) String() string {
	if !(m.Deviation >= 0) {
		return m.AUC.String()
	}
	return fmt.Sprintf("%v ± %v", m.AUC, m.Deviation)
}
