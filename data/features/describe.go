package features

import (
	"math"
	"slices"
)

// The feature columns. The paper's three come first, so a model may ask for those alone.
const (
	RepeatGap   = iota // RT: since the skill was last met
	SequenceGap        // ST: since the last answer
	Repeats            // LT: times the skill was met

	NewSkill
	SkillSteps  // RepeatGap in steps, even where there are times
	SkillIdle   // since the skill was last answered rightly
	SkillSolved // it has been, so that SkillIdle means something
	SkillStreak
	OpeningAbility

	SkillRights
	SkillWrongs
	SkillLast
	SkillFast
	SkillSlow
	SkillSurpriseFast
	SkillSurpriseSlow
	SkillAbility

	OverallRights
	OverallWrongs
	OverallLast
	OverallFast
	OverallSlow
	OverallSurpriseFast
	OverallSurpriseSlow
	OverallAbility

	ItemGap
	ItemRepeats
	ItemLast
	ItemAgain

	PriorSkill
	PriorItem
	PriorContext
	ItemSupport

	// Expected is the logit that an Expectation gives from the other columns.
	Expected

	// All counts the columns, and Forgetting the paper's.
	All
	Forgetting = NewSkill
)

// estimated lists the columns that are Estimates.
var estimated = []int{
	OpeningAbility, SkillSurpriseFast, SkillSurpriseSlow, SkillAbility, OverallSurpriseFast, OverallSurpriseSlow,
	OverallAbility, PriorSkill, PriorItem, PriorContext, ItemSupport, Expected,
}

// Columns lists those of the first so many columns that are of these kinds.
func (k Kinds) Columns(width int) []int { return k.among(width, estimated) }

func (k Kinds) among(width int, estimates []int) (columns []int) {
	for column := range width {
		kind := Counts
		if slices.Contains(estimates, column) {
			kind = Estimates
		}
		if k&kind != 0 {
			columns = append(columns, column)
		}
	}
	return columns
}

// Describe writes a question's features before Expected, in 2048ths. With several skills, a skill feature
// is their mean.
func (l *Ledger) Describe(q *Question, out *[Expected]int16) { l.describe(q, q.Skills, out) }

func (l *Ledger) describe(q *Question, skills []uint64, out *[Expected]int16) {
	if l.Kinds&Counts != 0 {
		l.describeCounts(q, skills, out)
	}
	if l.Kinds&Estimates != 0 {
		l.describeEstimates(q, skills, out)
	}
}

var countedColumns = Counts.Columns(Expected)

func (l *Ledger) describeCounts(q *Question, skills []uint64, out *[Expected]int16) {
	var f [Expected]float64
	share := 1 / float64(len(skills))
	for _, skill := range skills {
		trace := &l.Skills[skill]
		if trace.Count == 0 {
			f[NewSkill] += share
			continue
		}
		f[RepeatGap] += share * l.gap(&trace.Visit, q)
		f[Repeats] += share * logScale * log1p(trace.Count)
		f[SkillSteps] += share * logScale * log1p(l.Overall.Count-trace.Step-1)
		f[SkillStreak] += share * float64(min(trace.Streak, 5)) / 3
		trace.addCounts(f[SkillRights:], share)
		if trace.Rights > 0 {
			f[SkillSolved] += share
			f[SkillIdle] += share * l.gap(&trace.LastRight, q)
		}
	}
	if l.Overall.Count > 0 {
		f[SequenceGap] = l.gap(&l.Overall.Visit, q)
		l.Overall.addCounts(f[OverallRights:], 1)
	}
	if l.metItem(q) {
		visit := &l.Items[q.Item]
		f[ItemGap] = l.gap(visit, q)
		f[ItemRepeats] = 2 * logScale * log1p(visit.Count)
		f[ItemLast] = visit.sign()
		f[ItemAgain] = float64(oneIf(visit.Step == l.Overall.Step))
	}
	for _, column := range countedColumns {
		out[column] = fixed(f[column])
	}
}

// addCounts adds the five counts that skills and the whole history have alike.
func (t *Trace) addCounts(f []float64, share float64) {
	f[0] += share * (logScale * log1p(t.Rights))
	f[1] += share * (logScale * log1p(t.Count-t.Rights))
	f[2] += share * t.sign()
	f[3] += share * t.Recent[0]
	f[4] += share * t.Recent[1]
}

func (l *Ledger) describeEstimates(q *Question, skills []uint64, out *[Expected]int16) {
	var fast, slow, ability float64
	share := 1 / float64(len(skills))
	for _, skill := range skills {
		trace := &l.Skills[skill]
		fast += share * trace.Surprise[0]
		slow += share * trace.Surprise[1]
		ability += share * trace.Ability
	}
	out[OpeningAbility] = fixed(l.Openings.Ability)
	out[SkillSurpriseFast] = fixed(2 * fast)
	out[SkillSurpriseSlow] = fixed(4 * slow)
	out[SkillAbility] = fixed(ability)
	out[OverallSurpriseFast] = fixed(2 * l.Overall.Surprise[0])
	out[OverallSurpriseSlow] = fixed(4 * l.Overall.Surprise[1])
	out[OverallAbility] = fixed(l.Overall.Ability)
	out[PriorSkill] = fixed(q.Prior.Skill)
	out[PriorItem] = fixed(q.Prior.Item)
	out[PriorContext] = fixed(q.Prior.InContext[l.Context(q)])
	out[ItemSupport] = fixed(q.Prior.Support)
}

func (v *Visit) sign() float64 { return float64(2*oneIf(v.Right) - 1) }

func (l *Ledger) gap(since *Visit, q *Question) float64 {
	if !l.Timed {
		return logScale * log1p(l.Overall.Count-since.Step)
	}
	const minute = 60_000
	return logScale * math.Log(1+float64(max(q.Time-since.Time, 0))/minute)
}
