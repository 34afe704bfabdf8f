package store

import (
	"encoding/json"
	"slices"

	"cldkt-gpu/data"
)

// Course is what the training log said that requests need not. An export puts it back, so that a model
// trained on the export reads requests, and names skills, as the last one did.
type Course struct {
	// Dated says that times are dates. Otherwise they may count from a start of their own, in TimeUnit.
	Dated    bool   `json:"dated"`
	TimeUnit string `json:"time_unit"`
	// ItemsAsSkills says that the log had no skills. Otherwise Skills has each item's.
	ItemsAsSkills bool                `json:"items_as_skills"`
	Skills        map[string][]string `json:"-"`
	SkillNames    map[string]string   `json:"skill_names"`
}

var (
	putItem = &statement{"bytea bytea", `insert into cldkt_items GIVEN
		on conflict (item) do update set body = excluded.body where cldkt_items.body <> excluded.body`}
	getItems = &statement{text: `select body from cldkt_items`}
)

// Remember keeps the skills of items that the course no longer lists.
func (s *Store) Remember(c Course) error {
	var items []row
	for item, skills := range c.Skills {
		var r Record
		r.Item, r.Skills = item, slices.Sorted(slices.Values(skills))
		k := keyOf(item)
		items = append(items, row{k[:], r.encode()})
	}
	rest, _ := json.Marshal(c) // strings always marshal
	// Replicas that start together take turns by the zero key.
	return s.transact([]key{{}}, func(w *session) error {
		return w.inTurn(step{putItem, items}, step{putSetting, []row{{[]byte(courseSetting), rest}}})
	})
}

// course is the zero one if no server has used the store since format 1.
func (s *session) course() (Course, error) {
	c := Course{Skills: map[string][]string{}}
	rest, err := s.setting(courseSetting)
	if err != nil || rest == nil {
		return c, err
	} else if json.Unmarshal(rest, &c) != nil {
		return c, damaged("what it says of the course cannot be read")
	}
	var body []byte
	return c, s.query(getItems, nil, []any{&body}, func() error {
		r, err := decode(0, 0, body)
		c.Skills[data.TidyIDs.Spell(r.Item)] = r.Skills
		return err
	})
}

// nameOf is the name of an answer's skill, if it has just one.
func (c Course) nameOf(r Record) string {
	if len(r.Skills) != 1 {
		return ""
	}
	return c.SkillNames[r.Skills[0]]
}

// skillsOf gives an answer's skills as the training log would have.
func (c Course) skillsOf(r Record) []string {
	if c.ItemsAsSkills {
		return r.OwnSkills()
	}
	return r.SkillsGiven(func(item string) []string { return c.Skills[data.TidyIDs.Spell(item)] })
}
