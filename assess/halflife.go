package assess

import (
	"math"
	"slices"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
)

// Fading is how a skill's mastery falls after practice, as a mean over learners.
type Fading struct {
	// Fresh is the mastery straight after a learner's last answer on the skill, and Faded after the longest wait
	// that the model knows.
	Fresh, Faded float64
	// HalfLife is how long half of that fall takes. It is zero where the fall is too small to time.
	HalfLife time.Duration
}

const (
	// fadingLearners is the most learners that a skill's mean is taken over.
	fadingLearners = 200
	leastFall      = 0.01
)

// Fadings has one for each of a log's skills. It is nil for a model whose mastery does not follow time.
func Fadings(trained *model.Model, log *data.Log) ([]Fading, error) {
	if !trained.Timed() || trained.Windowed() {
		return nil, nil
	}
	m, err := live.ForMastery(trained)
	if err != nil {
		return nil, err
	}
	visits, waits := lastVisits(log), live.Waits()
	parallel.Do(len(visits), func(learner int) {
		l, observed := m.NewLearner(), int(log.Start[learner])
		for i := range visits[learner] {
			v := &visits[learner][i]
			l.ObserveRows(log, observed, v.row+1)
			observed, v.fall = v.row+1, l.Fall(log.Skills[v.skill])
		}
	})
	sums, counts := make([][]float64, len(log.Skills)), make([]float64, len(log.Skills))
	for _, v := range slices.Concat(visits...) {
		counts[v.skill]++
		if sums[v.skill] == nil {
			sums[v.skill] = make([]float64, len(waits))
		}
		for i, mastery := range v.fall {
			sums[v.skill][i] += float64(mastery)
		}
	}
	fadings := make([]Fading, len(log.Skills))
	for skill, sum := range sums {
		if sum == nil {
			continue
		}
		f, half := &fadings[skill], (sum[0]+sum[len(sum)-1])/2
		f.Fresh, f.Faded = sum[0]/counts[skill], sum[len(sum)-1]/counts[skill]
		if f.Fresh-f.Faded >= leastFall {
			next := slices.IndexFunc(sum, func(mastery float64) bool { return mastery <= half })
			early := (half - sum[next]) / (sum[next-1] - sum[next])
			f.HalfLife = time.Duration(math.Expm1(early*math.Log1p(waits[next-1].Seconds())+
				(1-early)*math.Log1p(waits[next].Seconds())) * float64(time.Second))
		}
	}
	return fadings, nil
}

// visit is a learner's last answer on a skill, and their mastery of it at each of the waits after that.
type visit struct {
	skill int32
	row   int
	fall  []float32
}

// lastVisits lists each learner's in order. A skill with many learners has only some, taken evenly.
func lastVisits(log *data.Log) [][]visit {
	visits := make([][]visit, len(log.Learners))
	learners := make([]int, len(log.Skills))
	met := make([]int, len(log.Skills))
	for learner := range visits {
		for start, row := log.Rows(int32(learner)); row > start; row-- {
			for _, skill := range log.SkillsOf(row - 1) {
				if met[skill] != learner+1 {
					met[skill] = learner + 1
					learners[skill]++
					visits[learner] = append(visits[learner], visit{skill: skill, row: row - 1})
				}
			}
		}
	}
	clear(met)
	for learner := range visits {
		slices.Reverse(visits[learner])
		visits[learner] = slices.Clone(slices.DeleteFunc(visits[learner], func(v visit) bool {
			met[v.skill]++
			return met[v.skill]*fadingLearners%learners[v.skill] >= fadingLearners
		}))
	}
	return visits
}
