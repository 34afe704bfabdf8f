package report

import (
	"cmp"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/report/chart"
)

// tally counts the answers to one skill or item.
type tally struct {
	Answers int `json:"answers"`
	Right   int `json:"right"`
}

func (t *tally) add(outcome data.Outcome) {
	t.Answers++
	if outcome == data.Right {
		t.Right++
	}
}

// skill is what is known of one skill.
type skill struct {
	id string
	// Key names it in links, Name in tables and Label in figures. No two skills share one.
	Key   string `json:"key"`
	Name  string `json:"name"`
	Label string `json:"label"`
	tally

	// The rest is of the page's learners who practised it. Mastery is their mean, in percent.
	Learners int                 `json:"learners"`
	Mastery  int                 `json:"mastery"`
	Bands    [len(bandNames)]int `json:"bands"`
	Weak     int                 `json:"weak"`
	Due      int                 `json:"due"`
	sum      int
}

// syllabus is the log's skills, and then those that only the model knows its items to have.
type syllabus struct {
	log    *data.Log
	all    []*skill
	byItem [][]int32
}

func (r Report) newSyllabus() *syllabus {
	s, positions := &syllabus{log: r.Log, byItem: make([][]int32, len(r.Log.Items))}, map[string]int32{}
	find := func(id string) int32 {
		if _, known := positions[id]; !known {
			positions[id] = int32(len(s.all))
			s.all = append(s.all, &skill{id: id})
		}
		return positions[id]
	}
	for _, id := range r.Log.Skills {
		find(id)
	}
	for row, outcome := range r.Log.Outcome {
		if item := r.Log.ItemOf(row); item != data.None && len(s.of(row)) == 0 {
			for _, id := range r.Model.SkillsOf(data.Question{Item: r.Log.Items[item]}) {
				s.byItem[item] = append(s.byItem[item], find(id))
			}
		}
		for _, position := range s.of(row) {
			s.all[position].add(outcome)
		}
	}
	r.nameSkills(s.all)
	return s
}

// of returns the skills of one answer, as the model takes them.
func (s *syllabus) of(row int) []int32 {
	if skills := s.log.SkillsOf(row); len(skills) > 0 || s.log.ItemOf(row) == data.None {
		return skills
	}
	return s.byItem[s.log.Item[row]]
}

func (s *syllabus) ids(positions []int32) []string {
	return each(positions, func(position int32) string { return s.all[position].id })
}

// nameSkills calls skills as readers know them. Those that share a name show their ids too.
func (r Report) nameSkills(skills []*skill) {
	uses := map[string]int{}
	names := each(skills, func(s *skill) string {
		name := cmp.Or(r.Log.Summary.SkillNames[s.id], r.Model.Data.SkillNames[s.id], plainName("Skill", s.id))
		uses[name]++
		return name
	})
	for i, name := range names {
		if uses[name] > 1 {
			names[i] += " (" + skills[i].id + ")"
		}
	}
	names = chart.Distinct(names)
	for i, key := range chart.Distinct(each(skills, func(s *skill) string { return s.id })) {
		skills[i].Key, skills[i].Name = key, names[i]
	}
}

// plainName says what a bare number is, so that an axis of ids does not read as a scale.
func plainName(kind, id string) string {
	if strings.Trim(id, "0123456789") == "" {
		return kind + " " + id
	}
	return id
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}
