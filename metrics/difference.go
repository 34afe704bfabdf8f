package metrics

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Difference is one model's mean test AUC less another's, with a 95% interval.
type Difference struct {
	AUC  Figure `json:"auc"`
	Low  Figure `json:"low"`
	High Figure `json:"high"`
}

func (d Difference) String() string {
	if math.IsNaN(float64(d.Low)) {
		return "undefined"
	}
	return fmt.Sprintf("%+.4f [%+.4f, %+.4f]", d.AUC, d.Low, d.High)
}

// Clear reports whether the interval leaves out zero.
func (d Difference) Clear() bool { return d.High < 0 || d.Low > 0 }

// Repeats is one model under each of its seeds.
type Repeats []Resampled

// Less returns how far the model is above base. Its error has up to three independent parts: the test learners,
// and each model's seeds. The interval is Student's, with Welch's degrees of freedom, and is widened by
// Bonferroni's rule so that so many of them hold at once.
func (r Repeats) Less(base Repeats, intervals int) Difference {
	var gaps []Figure
	for i := range Resamples {
		if gap := r.at(i) - base.at(i); !math.IsNaN(gap) { // a resample may have no AUC
			gaps = append(gaps, Figure(gap))
		}
	}
	var variance, unsureness Figure
	add := func(part Figure, sample int) {
		variance += part
		unsureness += part * part / Figure(sample-1)
	}
	_, byLearners := Spread(gaps)
	add(byLearners*byLearners, r[0].learners)
	var means [2]Figure
	for i, model := range []Repeats{r, base} {
		var bySeeds Figure
		means[i], bySeeds = Spread(model.AUCs())
		if len(model) > 1 {
			add(bySeeds*bySeeds/Figure(len(model)), len(model))
		}
	}
	gap, reach := means[0]-means[1], Figure(math.NaN())
	if freedom := float64(variance * variance / unsureness); freedom > 0 {
		reach = Figure(
			math.Sqrt(float64(variance)) * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1-0.025/float64(intervals)))
	} else if variance == 0 && r[0].learners > 1 {
		reach = 0
	}
	return Difference{gap, gap - reach, gap + reach}
}

// AUCs has each seed's.
func (r Repeats) AUCs() (aucs []Figure) {
	for i := range r {
		aucs = append(aucs, r[i].AUC)
	}
	return aucs
}

func (r Repeats) at(resample int) (mean float64) {
	for i := range r {
		mean += r[i].resamples[resample] / float64(len(r))
	}
	return mean
}
