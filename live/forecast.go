package live

import (
	"math"
	"slices"
	"time"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// forecast gives the mastery of some skills of one learner, at any time from their last answer on. Time
// alone never raises it.
type forecast struct {
	tracer   *tracer
	progress *progress
	skills   []string
	// falls holds, by skill, the networks' forecast at each of the waits that has been needed so far.
	falls [][]float32
}

// point is a skill, by its position, and the milliseconds since the learner's last answer.
type point struct {
	skill int
	wait  int64
}

func (f *forecast) question(p point) Question {
	return Question{Skills: f.skills[p.skill : p.skill+1],
		Time: time.UnixMilli(f.progress.History.Overall.Time + p.wait)}
}

func (f *forecast) at(points []point) []float32 {
	mastery, history := f.unbounded(points), f.progress.History
	for i, p := range points {
		mastery[i] = history.Bound(encode.Key(f.skills[p.skill]), history.Overall.Time+p.wait, mastery[i])
	}
	return mastery
}

func (f *forecast) unbounded(points []point) []float32 {
	if f.tracer.curve == nil {
		return f.fromNetworks(points)
	}
	return f.fromCurve(points)
}

func (f *forecast) fromCurve(points []point) []float32 {
	t, mastery := f.tracer, make([]float32, 0, len(points))
	for some := range slices.Chunk(points, tracerRows) {
		for row, p := range some {
			t.skills.Write(row, f.progress.History, f.question(p))
		}
		t.batches[0] = append(t.batches[0][:0], ops.Window{Len: int32(len(some))})
		mustFit(t.curve.Predict(t.batches[:], t.logits[:]))
		for _, logit := range t.logits[:len(some)] {
			mastery = append(mastery, model.Probability(logit, 1))
		}
	}
	return mastery
}

// waits are where a model with no curve is asked: at once, and then from a minute to past the horizon.
var waits = func() []int64 {
	list := []int64{0, time.Minute.Milliseconds()}
	for last := list[1]; last < horizon.Milliseconds(); last *= 3 {
		list = append(list, 3*last)
	}
	return list
}()

// fromNetworks asks about a typical item. A network also learns who tends to stay away, and may well rate a
// longer wait higher, so this joins up the lowest of its answers so far.
func (f *forecast) fromNetworks(points []point) []float32 {
	if f.falls == nil {
		f.falls = make([][]float32, len(f.skills))
	}
	var asked []point
	var questions []Question
	for _, p := range points {
		for next, _ := slices.BinarySearch(waits[:len(waits)-1], p.wait); len(f.falls[p.skill]) <= next; {
			asked = append(asked, point{p.skill, int64(len(f.falls[p.skill]))})
			questions = append(questions, f.question(point{p.skill, waits[len(f.falls[p.skill])]}))
			f.falls[p.skill] = append(f.falls[p.skill], 0)
		}
	}
	for i, chance := range f.tracer.probe(f.progress, questions, nil) {
		fall, step := f.falls[asked[i].skill], asked[i].wait
		fall[step] = chance
		if step > 0 {
			fall[step] = min(chance, fall[step-1])
		}
	}
	mastery := make([]float32, len(points))
	for i, p := range points {
		next, _ := slices.BinarySearch(waits[:len(waits)-1], p.wait)
		mastery[i] = f.falls[p.skill][next]
		if p.wait < waits[next] {
			early := (logWait(waits[next]) - logWait(p.wait)) / (logWait(waits[next]) - logWait(waits[next-1]))
			mastery[i] = float32(float64(mastery[i]) + early*float64(f.falls[p.skill][next-1]-mastery[i]))
		}
	}
	return mastery
}

// logWait is the scale on which forgetting is nearly even.
func logWait(milliseconds int64) float64 { return math.Log1p(float64(milliseconds) / 1000) }

// crossings finds, for each point, the first wait after it at which mastery is at or under the target. That
// is -1 where it stays above until the horizon.
func (f *forecast) crossings(points []point, target float32) []int64 {
	const halvings = 15 // to within a thousandth of the wait
	found, probes := make([]int64, len(points)), make([]point, len(points))
	for i, p := range points {
		found[i], probes[i] = -1, point{p.skill, max(horizon.Milliseconds(), p.wait)}
	}
	var falling []int
	var above []int64
	for i, mastery := range f.at(probes) {
		if mastery <= target {
			found[i] = probes[i].wait
			falling = append(falling, i)
			above = append(above, points[i].wait)
		}
	}
	probes = probes[:len(falling)]
	for range halvings {
		for j, i := range falling {
			probes[j] = point{points[i].skill, int64(1000 * math.Expm1((logWait(above[j])+logWait(found[i]))/2))}
		}
		for j, mastery := range f.at(probes) {
			if mastery <= target {
				found[falling[j]] = probes[j].wait
			} else {
				above[j] = probes[j].wait
			}
		}
	}
	return found
}

// Waits are the times away at which Fall gives mastery: none, and then from a minute to over ten years.
func Waits() (durations []time.Duration) {
	for _, wait := range waits {
		durations = append(durations, time.Duration(wait)*time.Millisecond)
	}
	return durations
}

// Fall is the model's own forecast of a skill at each of Waits, without the bounds that the learner's record sets.
func (l *Learner) Fall(skill string) []float32 {
	f, points := l.forecast([]string{skill}), make([]point, len(waits))
	defer l.model.tracers.Put(f.tracer)
	for i, wait := range waits {
		points[i].wait = wait
	}
	return f.unbounded(points)
}
