package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// Test is a model's scores on one fold, and their figures.
type Test struct {
	model.Selection
	Scores  []float32
	Figures metrics.Evaluation
}

// Contestant is a model's tests: one for each fold, and then the same for each further seed.
type Contestant struct {
	Name  string
	Seeds int
	Tests []Test
}

// Mean is that of the tests' figures.
func (c Contestant) Mean() metrics.Mean {
	var figures []metrics.Evaluation
	for _, test := range c.Tests {
		figures = append(figures, test.Figures)
	}
	return MeanOfFolds(figures, c.Seeds)
}

// MeanOfFolds takes figures in the order of a Contestant's tests. It averages each fold's seeds, and then the folds.
func MeanOfFolds(figures []metrics.Evaluation, seeds int) metrics.Mean {
	folds := make([]metrics.Evaluation, len(figures)/seeds)
	for fold := range folds {
		var repeats []metrics.Evaluation
		for i := fold; i < len(figures); i += len(folds) {
			repeats = append(repeats, figures[i])
		}
		folds[fold] = metrics.MeanOf(repeats).Evaluation
		folds[fold].Answers /= seeds
	}
	return metrics.MeanOf(folds)
}

// Bootstrap resamples the test learners of contestants that had the same folds.
func Bootstrap(contestants ...Contestant) (models []metrics.Repeats) {
	// Every test of a fold has the same answers, so those are listed once.
	first := contestants[0]
	answers := make([]metrics.Test, len(first.Tests)/first.Seeds)
	for fold := range answers {
		listed, test := &answers[fold], first.Tests[fold]
		for p := range test.Among(test.Scores) {
			listed.Outcomes = append(listed.Outcomes, test.Log.Outcome[p.Row])
			listed.Learners = append(listed.Learners, p.Learner)
		}
	}
	var repeats [][]metrics.Test
	for _, c := range contestants {
		for folds := range slices.Chunk(c.Tests, len(answers)) {
			scored := slices.Clone(answers)
			for fold, test := range folds {
				scored[fold].P = make([]float32, 0, len(scored[fold].Outcomes))
				for p := range test.Among(test.Scores) {
					scored[fold].P = append(scored[fold].P, p.P)
				}
			}
			repeats = append(repeats, scored)
		}
	}
	resampled := metrics.Bootstrap(repeats...)
	for _, c := range contestants {
		models = append(models, resampled[:c.Seeds])
		resampled = resampled[c.Seeds:]
	}
	return models
}

// Pairs counts the intervals that must hold at once among so many models. The best is picked by the same figures, so
// any two could have been set side by side.
func Pairs(models int) int { return models * (models - 1) / 2 }

// Place is where one model comes in a Ranking.
type Place struct {
	Model string `json:"model"`
	// Contestant is its position among those that were ranked.
	Contestant int            `json:"-"`
	AUC        metrics.Figure `json:"-"`
	// Seeds has each seed's mean AUC over the folds.
	Seeds []metrics.Figure `json:"auc_by_seed"`
	// AgainstBest is nil for the best.
	AgainstBest *metrics.Difference `json:"against_best"`
}

// Ranking has the highest mean test AUC first.
type Ranking []Place

// Rank sets each contestant against the best.
func Rank(contestants []Contestant) (r Ranking) {
	for i, c := range contestants {
		r = append(r, Place{Model: c.Name, Contestant: i, AUC: c.Mean().AUC})
	}
	slices.SortStableFunc(r, func(a, b Place) int { return cmp.Compare(b.AUC, a.AUC) })
	var ranked []Contestant
	for _, place := range r {
		ranked = append(ranked, contestants[place.Contestant])
	}
	resampled := Bootstrap(ranked...)
	for i := range r {
		r[i].Seeds = resampled[i].AUCs()
		if i > 0 {
			r[i].AgainstBest = new(resampled[i].Less(resampled[0], Pairs(len(r))))
		}
	}
	return r
}

// Verdict says in one sentence what the intervals show.
func (s Ranking) Verdict() string {
	if !(s[0].AUC >= 0) {
		return "No model can be ranked, as a fold's test answers are all alike and have no AUC."
	}
	var level, behind []string
	for _, other := range s[1:] {
		if other.AgainstBest.Clear() {
			behind = append(behind, other.Model)
		} else {
			level = append(level, other.Model)
		}
	}
	best := fmt.Sprintf("%s has the highest AUC, %v", s[0].Model, s[0].AUC)
	switch {
	case len(s) == 1:
		return fmt.Sprintf("%s has an AUC of %v, and no other model was run.", s[0].Model, s[0].AUC)
	case level == nil:
		return fmt.Sprintf("%s, and is clearly ahead of %s.", best, list(behind, "and", "all %d others"))
	case behind == nil:
		return fmt.Sprintf("%s, but this data does not tell it from %s.", best,
			list(level, "or", "any of the %d others"))
	}
	return fmt.Sprintf("%s, and is clearly ahead of %s, but this data does not tell it from %s.", best,
		list(behind, "and", "%d others"), list(level, "or", ""))
}

// list names a few models, and counts many if it is told how.
func list(names []string, conjunction, counted string) string {
	last := len(names) - 1
	switch {
	case last == 0:
		return names[0]
	case last >= 3 && counted != "":
		return fmt.Sprintf(counted, len(names))
	}
	return fmt.Sprintf("%s %s %s", strings.Join(names[:last], ", "), conjunction, names[last])
}
