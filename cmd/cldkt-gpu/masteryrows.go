package main

import (
	"cmp"
	"slices"
	"time"

	"cldkt-gpu/internal/table"
	"cldkt-gpu/live"
)

func (t masteryTable) skillName(id string) string {
	return cmp.Or(t.log.Summary.SkillNames[id], t.model.Trained().Data.SkillName(id))
}

func (t masteryTable) named() bool {
	return len(t.log.Summary.SkillNames)+len(t.model.Trained().Data.SkillNames) > 0
}

func (t masteryTable) columns() table.Columns {
	header := table.Columns{}.With("user_id", table.Text).WithIf(t.steps, "step", table.Int).
		WithIf(t.steps && t.log.Time != nil, "timestamp", t.times.Type)
	if t.slots {
		return header.With("slot", table.Int).With("mastery", table.Probability)
	}
	return header.With("skill_id", table.Text).WithIf(t.named(), "skill_name", table.Text).With("mastery",
		table.Probability).With("answers", table.Int).
		With("right", table.Int).With("evidence", table.Text).WithIf(!t.steps, "due", table.Text).
		WithIf(!t.steps && t.model.Timed(), "due_at", t.times.Type)
}

func (t masteryTable) addLearner(rows table.Rows, learner int) {
	var l *live.Learner
	if t.at.IsZero() {
		l = t.model.Replay(t.log, learner)
	} else {
		l = t.model.ReplayUntil(t.log, learner, t.at)
	}
	skills := l.Skills()
	if t.allSkills {
		skills = slices.Concat(t.model.Skills(), t.model.Trained().Skills.Unknown(skills))
	}
	begin := func() { rows.Text(t.log.Learners[learner]) }
	l = l.WithTarget(t.target)
	switch {
	case t.steps:
		t.addSteps(rows, learner, skills)
	case t.slots:
		t.addSlots(rows, begin, l)
	case t.limit > 0:
		t.addStandings(rows, begin, l.Review(t.at, t.limit))
	default:
		t.addStandings(rows, begin, l.Standings(t.at, skills...))
	}
}

// addSteps gives no due times, which would cost many times as much as the rest.
func (t masteryTable) addSteps(rows table.Rows, learner int, skills []string) {
	l := t.model.NewLearner()
	for row, end := t.log.Rows(int32(learner)); row < end; row++ {
		l.ObserveRows(t.log, row, row+1)
		begin := func() {
			rows.Text(t.log.Learners[learner])
			rows.Int(int64(l.Answers()))
			if t.log.Time != nil {
				t.times.Add(rows, t.log.Time[row])
			}
		}
		if t.slots {
			t.addSlots(rows, begin, l)
			continue
		}
		for i, mastery := range l.Mastery(time.Time{}, skills...) {
			begin()
			answers, right := l.Practised(skills[i])
			t.addSkill(rows, live.Standing{Skill: skills[i], Mastery: mastery, Answers: answers, Right: right,
				Evidence: live.EvidenceOf(answers)})
		}
	}
}

func (t masteryTable) addSlots(rows table.Rows, begin func(), l *live.Learner) {
	outputs, _ := l.Slots(t.at) // prepareMastery saw that the model has slots
	for slot, output := range outputs {
		begin()
		rows.Int(int64(slot + 1))
		rows.Probability(output)
	}
}

func (t masteryTable) addStandings(rows table.Rows, begin func(), standings []live.Standing) {
	for _, s := range standings {
		begin()
		t.addSkill(rows, s)
		rows.Text(string(s.Due))
		if s.Due == live.DueLater {
			t.times.Add(rows, s.DueAt.UnixMilli())
		} else if t.model.Timed() {
			rows.Empty()
		}
	}
}

func (t masteryTable) addSkill(rows table.Rows, s live.Standing) {
	rows.Text(s.Skill)
	if t.named() {
		rows.Text(t.skillName(s.Skill))
	}
	rows.Probability(s.Mastery)
	rows.Int(int64(s.Answers))
	rows.Int(int64(s.Right))
	rows.Text(string(s.Evidence))
}
