package features

import (
	"math"
)

// The columns that describe one skill to its forgetting curve. First comes the skill's last question, as
// Describe gave it for that skill alone.
const (
	// Span is the time from the first answer on the skill to the last. Spacing sums the logarithms of the
	// gaps before earlier answers, and Survived those before right ones, of which a wrong answer costs a share.
	Span = Expected + iota
	Spacing
	Survived
	// Longest is the longest gap before a right answer.
	Longest
	// SecondLast is the outcome before that question's SkillLast.
	SecondLast
	// Tried and Passed each start a column for each of the horizons: the earlier answers, and the right
	// ones, that had not yet faded.
	Tried
	Passed = Tried + len(horizons)

	// Unmet marks a skill with no last question, whose columns so far are zero.
	Unmet     = Passed + len(horizons)
	SkillEase = Unmet + 1

	// LastRight, LogGap and the Changes are what ops.Curve is given.
	LastRight = SkillEase + 1
	LogGap    = LastRight + 1
	Changes   = LogGap + 1

	// Asked starts what is particular to the question now asked, which is all zero for a typical new item.
	Asked = Changes + len(standing{})
	// Again starts those of them that are zero unless the learner has met the item.
	Again = Asked + 3
	// CurveColumns counts them all.
	CurveColumns = Again + 3
)

// horizons are in days.
var horizons = [...]float64{1.0 / 24, 1, 7, 30}

// standing is how the learner is doing overall. A right answer leaves each number at or above where a wrong
// one would.
type standing [4]float32

// Practice is what a forgetting curve keeps of one skill.
type Practice struct {
	// Last describes the last question, and Then is the learner's standing just after its answer.
	Last [Unmet]int16
	Then standing

	// Gap is the logarithm of the gap before the last question.
	Span, Spacing, Gap, Survived, Longest float32
	Tried, Passed                         [len(horizons)]float32
}

func (h *History) standing() standing {
	o := &h.Overall
	return standing{float32(o.Ability), float32(h.Openings.Ability), float32(2 * o.Surprise[0]), float32(4 * o.Surprise[1])}
}

// days is the time since a visit. With no times, a hundred answers count as a day.
func (h *History) days(since Visit, time int64) float64 {
	const day, answersPerDay = 86_400_000, 100
	if !h.Timed {
		return float64(h.Overall.Count-since.Step) / answersPerDay
	}
	return float64(max(time-since.Time, 0)) / day
}

// practise is record, with the Practice of each of the question's skills.
func (h *History) practise(q *Question, right bool) {
	var few [4]Practice
	practices, alone := few[:0], *q
	for i, skill := range q.Skills {
		p, trace := h.Practice[skill], h.Skills[skill]
		secondLast := p.Last[SkillLast]
		alone.Skills = q.Skills[i : i+1]
		h.Describe(&alone, p.Last[:Expected])
		p.Last[SecondLast] = secondLast
		if trace.Count > 0 {
			p.age(h.days(trace.Visit, q.Time), trace.Right)
		}
		practices = append(practices, p)
	}
	h.record(q, right)
	for i, skill := range q.Skills {
		practices[i].Then = h.standing()
		h.Practice[skill] = practices[i]
	}
}

// age adds the answer before the last, which came so many days earlier.
func (p *Practice) age(days float64, right bool) {
	const hours = 24
	if right {
		p.Survived, p.Longest = p.Survived+p.Gap, max(p.Longest, p.Gap)
	} else {
		p.Survived *= 0.7
	}
	p.Last[Survived], p.Last[Longest] = fixed(logScale*math.Sqrt(float64(p.Survived))), fixed(logScale*float64(p.Longest))
	p.Span, p.Spacing, p.Gap = p.Span+float32(days), p.Spacing+p.Gap, float32(math.Log(1+hours*days))
	p.Last[Span], p.Last[Spacing] = fixed(logScale*math.Log(1+hours*float64(p.Span))), fixed(logScale*math.Sqrt(float64(p.Spacing)))
	for i, horizon := range horizons {
		kept := float32(1 / (1 + days/horizon))
		if p.Tried[i]++; right {
			p.Passed[i]++
		}
		p.Tried[i], p.Passed[i] = kept*p.Tried[i], kept*p.Passed[i]
		p.Last[Tried+i], p.Last[Passed+i] = fixed(logScale*math.Sqrt(float64(p.Tried[i]))), fixed(logScale*math.Sqrt(float64(p.Passed[i])))
	}
}

// DescribeSkill writes the CurveColumns of one of a question's skills, whose own Prior.Skill is ease.
func (h *History) DescribeSkill(q *Question, skill uint64, ease float64, out []int16) {
	clear(out[Unmet:CurveColumns])
	p, met := h.Practice[skill]
	copy(out, p.Last[:])
	days := 0.0
	if trace := h.Skills[skill]; !met {
		out[Unmet] = fixed(1)
	} else if days = h.days(trace.Visit, q.Time); trace.Right {
		out[LastRight] = fixed(1)
	}
	out[SkillEase], out[LogGap] = fixed(ease), fixed(math.Log(days))
	for i, now := range h.standing() {
		out[Changes+i] = fixed(float64(now - p.Then[i]))
	}
	asked := [CurveColumns - Asked]float64{q.Prior.Item, q.Prior.InContext[h.Context(q)], q.Prior.Skill - ease}
	if visit, again := h.Items[q.Item]; again && q.HasItem {
		copy(asked[Again-Asked:], []float64{1, visit.sign(), h.gap(visit, q)})
	}
	for i, x := range asked {
		out[Asked+i] = fixed(x)
	}
}
