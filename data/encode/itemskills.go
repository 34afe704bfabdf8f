package encode

import (
	"slices"

	"cldkt-gpu/data"
)

// learnItemSkills gives each item the skills that most of its answers had, by a majority vote.
func (p *Pipeline) learnItemSkills(log *data.Log, learners []int32) {
	votes := make([]struct{ set, lead int32 }, len(log.Items))
	for _, answer := range log.RowsOf(learners) {
		if item := log.ItemOf(answer); item != data.None {
			v := &votes[item]
			if v.lead == 0 {
				v.set = log.SkillSet[answer]
			}
			v.lead--
			if v.set == log.SkillSet[answer] {
				v.lead += 2
			}
		}
	}
	p.itemSkills = make([][]int32, len(p.Items.Names))
	for item, v := range votes {
		if id := p.Items.ID(log.Items[item]); id >= 0 && v.set != data.None {
			for _, skill := range log.Set(v.set) {
				p.itemSkills[id] = append(p.itemSkills[id], p.Skills.ID(skill))
			}
		}
	}
}

// SkillsOf returns a question's skills or, if it names none, those that its item had in training.
func (p *Pipeline) SkillsOf(q data.Question) []string { return q.SkillsGiven(p.UsualSkills) }

// UsualSkills are those that an item had in training.
func (p *Pipeline) UsualSkills(item string) (skills []string) {
	if id := p.Items.ID(item); id >= 0 && p.itemSkills != nil {
		for _, skill := range p.itemSkills[id] {
			skills = append(skills, p.Skills.Names[skill])
		}
	}
	return skills
}

func (p *Pipeline) itemSkillsFit() bool {
	unknown := func(skill int32) bool { return skill < 0 || int(skill) >= len(p.Skills.Names) }
	return p.itemSkills == nil || len(p.itemSkills) == len(p.Items.Names) &&
		!slices.ContainsFunc(slices.Concat(p.itemSkills...), unknown)
}
