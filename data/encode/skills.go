package encode

import (
	"math"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// SkillRanges holds the rows of forgetting curves within what training showed, as Ranges does a network's.
type SkillRanges struct{ ranges }

// Valid checks what was read from a file.
func (r *SkillRanges) Valid() bool { return r.covers(features.CurveColumns) }

// SkillRows returns what forgetting curves are trained on: a row for each skill of each answer. Only its
// SkillColumn is filled. It takes a sample of the learners if they have more than one part.
func (e *Encoder) SkillRows(learners []int32) (*ops.Inputs, *SkillRanges) {
	kind := rowKind{curves: true, width: features.CurveColumns, columns: features.Kinds.CurveColumns}
	rows := e.encode(kind, deal(learners, partCount(e.log, learners))[0])
	centreItems(rows, len(e.pipeline.Skills.Names)+1)
	r := &SkillRanges{}
	r.measure(rows)
	// A typical item, and a gap of nothing, may lie outside all that was seen.
	r.Low[features.LogGap] = math.MinInt16
	for i := features.Asked; i < features.CurveColumns; i++ {
		r.Low[i], r.High[i] = min(r.Low[i], 0), max(r.High[i], 0)
	}
	return &rows.Inputs, r
}

func (e *Encoder) countSkills(learner int32) (count int) {
	first, end := e.log.Rows(learner)
	for answer := first; answer < end; answer++ {
		count += len(e.skillsOf(e.asked(answer)))
	}
	return count
}

// writeSkills fills a row for each of an answer's skills, and returns the row after them.
func (w *walker) writeSkills(rows *Rows, row, answer int, a asked) int {
	for i, skill := range w.skillsOf(a) {
		ease := w.easeOf(a, i)
		w.ledger.DescribeSkill(&w.question, w.question.Skills[i], ease, (*[features.CurveColumns]int16)(w.described))
		rows.own.store(row, w.described)
		rows.Columns[SkillColumn].Keys[row] = skill
		rows.Outcomes[row] = w.log.Outcome[answer]
		row++
	}
	return row
}

// centreItems makes zero stand for the mean new item of each skill. An item's effect is estimated beside its
// learners' abilities, so a skill's items do not average to zero by themselves.
func centreItems(rows *Rows, skills int) {
	const effects = features.Again - features.Asked
	sums, counts := make([][effects]int64, skills), make([]int64, skills)
	again, first := &rows.Features[features.Again], rows.Features[features.Asked].Offset
	for row, skill := range rows.Columns[SkillColumn].Keys {
		if again.At(row) == 0 {
			counts[skill]++
			for i, effect := range rows.own.row(row)[first:][:effects] {
				sums[skill][i] += int64(effect)
			}
		}
	}
	means := make([][effects]int64, skills)
	for skill := range sums {
		for i, sum := range sums[skill] {
			means[skill][i] = sum / max(counts[skill], 1)
		}
	}
	for row, skill := range rows.Columns[SkillColumn].Keys {
		asked := rows.own.row(row)[first:]
		for i, mean := range means[skill] {
			asked[i] = int16(max(math.MinInt16, min(int64(asked[i])-mean, math.MaxInt16)))
		}
	}
}

// easeOf is the Prior.Skill that the walker's question would have with only its i-th skill.
func (w *walker) easeOf(a asked, i int) float64 {
	skills := w.skillsOf(a)
	if len(skills) == 1 || len(w.primers) == 0 {
		return w.question.Prior.Skill
	}
	for _, stage := range w.primers {
		stage.prime(&w.alone, skills[i:i+1], -1)
	}
	return w.alone.Skill
}

// SkillSheet is a Sheet for the rows of forgetting curves.
type SkillSheet struct {
	sheet  *Sheet
	ranges *SkillRanges
}

// NewSkillSheet has room for so many rows.
func (p *Pipeline) NewSkillSheet(rows int, r *SkillRanges) SkillSheet {
	s := p.newSheet(rows, features.CurveColumns)
	s.Inputs().Columns[SkillColumn].Start = nil
	return SkillSheet{s, r}
}

// Inputs stays in place, so a session on the CPU sees each new writing.
func (s SkillSheet) Inputs() *ops.Inputs { return s.sheet.Inputs() }

// Write fills a row for a typical new item of a question's one skill.
func (s SkillSheet) Write(row int, history *features.History, q data.Question) {
	sheet, excerpt := s.sheet, &s.sheet.excerpt
	sheet.Clear()
	a := sheet.ask(q)
	sheet.rows.Columns[SkillColumn].Keys[row] = sheet.skillsOf(a)[0]
	excerpt.Take(history, &sheet.question)
	described := sheet.rows.own.row(row)
	excerpt.DescribeSkill(&excerpt.Question, 0, sheet.question.Prior.Skill, (*[features.CurveColumns]int16)(described))
	s.ranges.finish(described)
}
