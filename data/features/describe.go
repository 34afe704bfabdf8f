package features

import "math"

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

	// Expected is the logit that an Expectation gives from the other columns. Describe leaves it zero.
	Expected

	// All counts the columns, and Forgetting the paper's.
	All
	Forgetting = NewSkill
)

// unit is the value of 1 in the fixed-point result.
const unit = 1.0 / 2048

// logScale brings the logarithm of a count or gap near the range of the other features.
const logScale = 0.25

// Describe writes the first len(out) features of a question, in 2048ths. With several skills, a
// skill feature is their mean.
func (h *History) Describe(q *Question, out []int16) {
	var f [All]float64
	skills, full := q.Skills, len(out) > Forgetting
	share := 1 / float64(len(skills))
	for _, skill := range skills {
		trace, met := h.Skills[skill]
		if !met {
			f[NewSkill] += share
			continue
		}
		f[RepeatGap] += share * h.gap(trace.Visit, q)
		f[Repeats] += share * logScale * log1p(trace.Count)
		if full {
			f[SkillSteps] += share * logScale * log1p(h.Overall.Count-trace.Step-1)
			f[SkillStreak] += share * float64(min(trace.Streak, 5)) / 3
			trace.addTo(f[SkillRights:], share)
			if trace.Rights > 0 {
				f[SkillSolved] += share
				f[SkillIdle] += share * h.gap(trace.LastRight, q)
			}
		}
	}
	if h.Overall.Count > 0 {
		f[SequenceGap] = h.gap(h.Overall.Visit, q)
	}
	if full {
		h.describeRest(q, &f)
	}
	for i := range out {
		out[i] = fixed(f[i])
	}
}

func fixed(x float64) int16 { return int16(math.RoundToEven(max(-15, min(x, 15)) / unit)) }

func (h *History) describeRest(q *Question, f *[All]float64) {
	if h.Overall.Count > 0 {
		h.Overall.addTo(f[OverallRights:], 1)
		f[OpeningAbility] = h.Openings.Ability
	}
	if visit, met := h.Items[q.Item]; met && q.HasItem {
		f[ItemGap] = h.gap(visit, q)
		f[ItemRepeats] = 2 * logScale * log1p(visit.Count)
		f[ItemLast] = visit.sign()
		if visit.Step == h.Overall.Step {
			f[ItemAgain] = 1
		}
	}
	f[PriorSkill], f[PriorItem], f[ItemSupport] = q.Prior.Skill, q.Prior.Item, q.Prior.Support
	f[PriorContext] = q.Prior.InContext[h.Context(q)]
}

// addTo adds the eight features that skills and the whole history have alike.
func (t *Trace) addTo(f []float64, share float64) {
	rights, wrongs := logScale*log1p(t.Rights), logScale*log1p(t.Count-t.Rights)
	for i, x := range [...]float64{rights, wrongs, t.sign(), t.Recent[0], t.Recent[1], 2 * t.Surprise[0], 4 * t.Surprise[1], t.Ability} {
		f[i] += share * x
	}
}

func (v Visit) sign() float64 {
	if v.Right {
		return 1
	}
	return -1
}

func (h *History) gap(since Visit, q *Question) float64 {
	if !h.Timed {
		return logScale * log1p(h.Overall.Count-since.Step)
	}
	const minute = 60_000
	return logScale * math.Log(1+float64(max(q.Time-since.Time, 0))/minute)
}

var smallLogs = func() (logs [2048]float64) {
	for n := range logs {
		logs[n] = math.Log(float64(n + 1))
	}
	return logs
}()

func log1p(n int32) float64 {
	if int(n) < len(smallLogs) {
		return smallLogs[n]
	}
	return math.Log(float64(n + 1))
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }
