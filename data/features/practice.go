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

func (l *Ledger) standing() standing {
	o := &l.Overall
	return standing{float32(o.Ability), float32(l.Openings.Ability), float32(2 * o.Surprise[0]),
		float32(4 * o.Surprise[1])}
}

// CurveColumns lists those of a curve's columns that are of these kinds.
func (k Kinds) CurveColumns() []int {
	estimates := append(Estimates.Columns(Expected), SkillEase)
	for column := Changes; column < Again; column++ {
		estimates = append(estimates, column)
	}
	return k.among(CurveColumns, estimates)
}

// daysTo is the time from a visit to the answer after so many. With no times, a hundred answers count as a day.
func (v *Visit) daysTo(timed bool, time int64, answers int32) float64 {
	const day, answersPerDay = 86_400_000, 100
	if !timed {
		return float64(answers-v.Step) / answersPerDay
	}
	return float64(max(time-v.Time, 0)) / day
}

// practise makes a question the last of each of its skills, before its answer is recorded.
func (l *Ledger) practise(q *Question) {
	for i, skill := range q.Skills {
		p, trace := &l.Practice[skill], &l.Skills[skill]
		p.Last[SecondLast] = p.Last[SkillLast]
		l.describe(q, q.Skills[i:i+1], (*[Expected]int16)(p.Last[:]))
		if l.Kinds&Counts != 0 && trace.Count > 0 {
			p.age(trace.daysTo(l.Timed, q.Time, l.Overall.Count), trace.Right)
		}
	}
}

// age adds the answer before the last, which came so many days earlier.
func (p *Practice) age(days float64, right bool) {
	const hours = 24
	if right {
		p.Survived += p.Gap
		p.Longest = max(p.Longest, p.Gap)
	} else {
		p.Survived *= 0.7
	}
	p.Last[Survived], p.Last[Longest] = fixed(logScale*math.Sqrt(float64(p.Survived))), fixed(
		logScale*float64(p.Longest))
	p.Span += float32(days)
	p.Spacing += p.Gap
	p.Gap = float32(math.Log(1 + hours*days))
	p.Last[Span], p.Last[Spacing] = fixed(logScale*math.Log(1+hours*float64(p.Span))), fixed(
		logScale*math.Sqrt(float64(p.Spacing)))
	for i, horizon := range horizons {
		kept := float32(1 / (1 + days/horizon))
		p.Tried[i]++
		if right {
			p.Passed[i]++
		}
		p.Tried[i], p.Passed[i] = kept*p.Tried[i], kept*p.Passed[i]
		p.Last[Tried+i], p.Last[Passed+i] = fixed(logScale*math.Sqrt(float64(p.Tried[i]))), fixed(
			logScale*math.Sqrt(float64(p.Passed[i])))
	}
}

// DescribeSkill writes the columns of one of a question's skills, whose own Prior.Skill is ease.
func (l *Ledger) DescribeSkill(q *Question, skill uint64, ease float64, out *[CurveColumns]int16) {
	p, trace := &l.Practice[skill], &l.Skills[skill]
	copy(out[:], p.Last[:])
	clear(out[Unmet:])
	if l.Kinds&Counts != 0 {
		days := 0.0
		if trace.Count > 0 {
			days = trace.daysTo(l.Timed, q.Time, l.Overall.Count)
		}
		out[Unmet] = fixed(float64(oneIf(trace.Count == 0)))
		out[LastRight] = fixed(float64(oneIf(trace.Right)))
		out[LogGap] = fixed(math.Log(days))
		if l.metItem(q) {
			visit := &l.Items[q.Item]
			out[Again], out[Again+1], out[Again+2] = fixed(1), fixed(visit.sign()), fixed(l.gap(visit, q))
		}
	}
	if l.Kinds&Estimates != 0 {
		out[SkillEase] = fixed(ease)
		for i, now := range l.standing() {
			out[Changes+i] = fixed(float64(now - p.Then[i]))
		}
		out[Asked] = fixed(q.Prior.Item)
		out[Asked+1] = fixed(q.Prior.InContext[l.Context(q)])
		out[Asked+2] = fixed(q.Prior.Skill - ease)
	}
}
