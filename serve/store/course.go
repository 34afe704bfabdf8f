package store

import (
	"cmp"
	"slices"
	"strconv"
)

// Course is what the training log said that requests need not. An export puts it back, so that a model
// trained on the export reads requests as the last one did.
type Course struct {
	// TimeUnit is that of times which count from a start of their own.
	TimeUnit string
	// ItemsAsSkills says that the log had no skills. Otherwise Skills has each item's.
	ItemsAsSkills bool
	Skills        map[string][]string
}

// dates is stored for no TimeUnit.
const dates = "dates"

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
	// Replicas that start together take turns by the zero key.
	return s.transact([]key{{}}, func(w *session) error {
		return w.inTurn(step{putItem, items}, step{putSetting, []row{
			{[]byte(timeUnitSetting), []byte(cmp.Or(c.TimeUnit, dates))}, {[]byte(itemsAsSkillsSetting), strconv.AppendBool(nil, c.ItemsAsSkills)}}})
	})
}

func (s *session) course() (Course, error) {
	unit, unitErr := s.setting(timeUnitSetting)
	asSkills, asSkillsErr := s.setting(itemsAsSkillsSetting)
	c := Course{string(unit), string(asSkills) == "true", map[string][]string{}}
	var body []byte
	return c, cmp.Or(unitErr, asSkillsErr, s.query(getItems, nil, []any{&body}, func() error {
		r, err := decode(0, 0, body)
		c.Skills[asInLogs.ID(r.Item)] = r.Skills
		return err
	}))
}

// skillsOf gives an answer's skills as the training log would have.
func (c Course) skillsOf(r Record) []string {
	switch {
	case c.ItemsAsSkills && slices.Equal(r.Skills, []string{r.Item}):
		return nil
	case !c.ItemsAsSkills && len(r.Skills) == 0:
		return c.Skills[asInLogs.ID(r.Item)]
	}
	return r.Skills
}
