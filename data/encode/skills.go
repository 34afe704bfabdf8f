package encode

import (
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/ops"
)

// SkillRanges holds the rows of forgetting curves within what training showed, as Ranges does a network's.
type SkillRanges struct{ ranges }

// Valid checks what was read from a file.
func (r *SkillRanges) Valid() bool { return r.covers(features.CurveColumns) }

// SkillRows returns what forgetting curves are trained on: a row for each skill of each answer. Only its
// SkillColumn is filled. It takes a sample of the learners if they have more than one part.
func (e *Encoder) SkillRows(learners []int32) (*ops.Inputs, *SkillRanges) {
	tasks := slices.Collect(slices.Chunk(deal(learners, len(Parts(e.log, learners)))[0], learnersPerTask))
	starts := make([]int, len(tasks)+1)
	for i, task := range tasks {
		starts[i+1] = starts[i]
		for _, answer := range e.log.RowsOf(task) {
			starts[i+1] += len(e.skillsOf(e.asked(answer)))
		}
	}
	in := newInputs(starts[len(tasks)], features.CurveColumns)
	parallel.Do(len(tasks), func(task int) {
		row := starts[task]
		e.walk(tasks[task], true, func(answer int, a asked, history *features.History, q *posed) {
			for i := range q.Skills {
				e.writeSkill(&in, row, a, i, history, q)
				in.Outcomes[row] = e.log.Outcome[answer]
				row++
			}
		})
	})
	centreItems(&in, len(e.pipeline.Skills.Names)+1)
	r := &SkillRanges{}
	r.measure(&in)
	// A typical item, and a gap of nothing, may lie outside all that was seen.
	r.Low[features.LogGap] = math.MinInt16
	for i := features.Asked; i < features.CurveColumns; i++ {
		r.Low[i], r.High[i] = min(r.Low[i], 0), max(r.High[i], 0)
	}
	return &in, r
}

// centreItems makes zero stand for the mean new item of each skill. An item's effect is estimated beside its
// learners' abilities, so a skill's items do not average to zero by themselves.
func centreItems(in *ops.Inputs, skills int) {
	sums, counts := make([][features.Again - features.Asked]int64, skills), make([]int64, skills)
	asked := func(row int) []int16 { return in.Features[row*in.FeatureWidth+features.Asked:] }
	for row, skill := range in.Columns[SkillColumn].Keys {
		if asked(row)[len(sums[0])] == 0 {
			counts[skill]++
			for i := range sums[skill] {
				sums[skill][i] += int64(asked(row)[i])
			}
		}
	}
	for row, skill := range in.Columns[SkillColumn].Keys {
		for i, sum := range sums[skill] {
			asked(row)[i] = int16(max(math.MinInt16, min(int64(asked(row)[i])-sum/max(counts[skill], 1), math.MaxInt16)))
		}
	}
}

// writeSkill fills a row for the i-th skill of a question that was posed to a history.
func (w *writer) writeSkill(in *ops.Inputs, row int, a asked, i int, history *features.History, q *posed) []int16 {
	skills, ease := w.skillsOf(a), q.Prior.Skill
	if len(skills) > 1 {
		alone := new(features.Question)
		for _, stage := range q.primers {
			stage.prime(alone, skills[i:i+1], -1)
		}
		ease = alone.Prior.Skill
	}
	described := in.Features[row*in.FeatureWidth:][:in.FeatureWidth]
	history.DescribeSkill(&q.Question, q.Skills[i], ease, described)
	in.Columns[SkillColumn].Keys[row] = skills[i]
	return described
}

// SkillSheet is a Sheet for the rows of forgetting curves.
type SkillSheet struct {
	sheet  *Sheet
	ranges *SkillRanges
}

// NewSkillSheet has room for so many rows.
func (p *Pipeline) NewSkillSheet(rows int, r *SkillRanges) SkillSheet {
	s := p.newSheet(rows, features.CurveColumns)
	s.Inputs.Columns[SkillColumn].Start = nil
	return SkillSheet{s, r}
}

// Inputs stays in place, so a session that is opened on it sees each new writing.
func (s SkillSheet) Inputs() *ops.Inputs { return &s.sheet.Inputs }

// Write fills a row for a typical new item of a question's one skill.
func (s SkillSheet) Write(row int, history *features.History, q data.Question) {
	s.sheet.Clear()
	s.ranges.finish(s.sheet.writeSkill(s.Inputs(), row, s.sheet.ask(q), 0, history, &s.sheet.question))
}
