package assess

import (
	"math"
	"slices"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/metrics"
)

// Quality is how well one forecast does: over all answers, and within a learner, where knowing who is
// strong earns nothing.
type Quality struct {
	metrics.Metrics
	Calibration   []metrics.Bin   `json:"calibration"`
	WithinLearner metrics.Metrics `json:"within_learner"`
}

// Forecasts sets mastery before an answer beside a plain baseline: the learner's share of right answers on
// the skill, smoothed toward the training log's. An answer with several skills takes their mean.
type Forecasts struct {
	Quality
	Baseline Quality `json:"baseline"`
}

// Gap is the answers that came about so long after the last on their skill, or on the latest met of several.
type Gap struct {
	Name string `json:"gap"`
	Forecasts
}

// smoothing is how many answers the training log's share counts for in the baseline.
const smoothing = 2

// guess is the forecasts of one answer.
type guess struct {
	mastery, baseline float32
	gap               int64 // in seconds if the model is Timed, and else in answers
	learner           int32
	outcome           data.Outcome
}

const firstMeeting = math.MaxInt64

func newGuess(m *live.Model, l *live.Learner, skills []string, mastery []float32, at time.Time) guess {
	g := guess{gap: firstMeeting}
	for i, skill := range skills {
		answers, right := l.Practised(skill)
		share := (float64(right) + smoothing*m.Trained().Data.ShareCorrect) / float64(answers+smoothing)
		g.mastery += mastery[i] / float32(len(skills))
		g.baseline += float32(share) / float32(len(skills))
		last, answersAgo := l.LastMet(skill)
		if answers > 0 && m.Timed() {
			g.gap = min(g.gap, (at.UnixMilli()-last.UnixMilli())/1000)
		} else if answers > 0 {
			g.gap = min(g.gap, int64(answersAgo))
		}
	}
	return g
}

func judge(guesses []guess) Forecasts {
	p := make([]float32, len(guesses))
	outcomes := make([]data.Outcome, len(guesses))
	learners := make([]int32, len(guesses))
	quality := func(of func(guess) float32) Quality {
		for i, g := range guesses {
			p[i], outcomes[i], learners[i] = of(g), g.outcome, g.learner
		}
		return Quality{metrics.Measure(p, outcomes), metrics.Calibration(p, outcomes),
			metrics.Within(p, outcomes, learners)}
	}
	return Forecasts{quality(func(g guess) float32 { return g.mastery }),
		quality(func(g guess) float32 { return g.baseline })}
}

// band is the gaps up to some length, from where the last band ends.
type band struct {
	name string
	upTo int64
}

var (
	timeBands = []band{{"up to 10 minutes", 10 * minute}, {"up to a day", day}, {"up to a week", 7 * day},
		{"up to a month", 30 * day},
		{"over a month", firstMeeting - 1}, {"first answer", firstMeeting}}
	stepBands = []band{{"next answer", 1}, {"up to 10 answers", 10}, {"up to 100 answers", 100},
		{"over 100 answers", firstMeeting - 1}, {"first answer", firstMeeting}}
)

func byGap(guesses []guess, timed bool) (gaps []Gap) {
	bands := stepBands
	if timed {
		bands = timeBands
	}
	within := make([][]guess, len(bands))
	for _, g := range guesses {
		i := slices.IndexFunc(bands, func(b band) bool { return g.gap <= b.upTo })
		within[i] = append(within[i], g)
	}
	for i, b := range bands {
		if len(within[i]) > 0 {
			gaps = append(gaps, Gap{b.name, judge(within[i])})
		}
	}
	return gaps
}
