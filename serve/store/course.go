package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"cldkt-gpu/data"
)

// Course is what the training log said that requests need not. An export puts it back, so that a model
// trained on the export reads files and requests, and names skills, as the last one did.
type Course struct {
	data.Reading
	SkillNames map[string]string `json:"skill_names,omitempty"`
	// Skills has each item's, unless items are skills.
	Skills map[string][]string `json:"-"`
}

// customs is the latest model's course, and what no later model may change.
type customs struct {
	Course
	// ExactLearners keeps the learner 1.0 apart from 1. Keys depend on it, so it is fixed by the first answer.
	ExactLearners bool `json:"exact_learners,omitempty"`
	// Imports has how each kind of file was last imported, the latest first.
	Imports []data.Reading `json:"imports,omitempty"`
}

func (c customs) row() row {
	text, _ := json.Marshal(c) // it holds only texts and finite numbers
	return row{[]byte(customsSetting), text}
}

var (
	putItem = &statement{"bytea bytea", `insert into cldkt_items GIVEN
		on conflict (item) do update set body = excluded.body where cldkt_items.body <> excluded.body`}
	getItems = &statement{text: `select body from cldkt_items`}
	isUsed   = &statement{
		text: `select exists (select 1 from cldkt_learners) or exists (select 1 from cldkt_deletions)`,
	}
)

// Remember takes up a model's course, and keeps the skills of items that it no longer lists. Even with an error, it
// returns the schema by which requests are to be read. That is the model's, unless stored answers say otherwise: its
// IDs are the rules for learners, and its times count as the stored ones do.
func (s *Store) Remember(c Course) (data.Schema, error) {
	var items []row
	for item, skills := range c.Skills {
		var r Record
		r.Item, r.Skills = item, slices.Sorted(slices.Values(skills))
		k := keyOf(item)
		items = append(items, row{k[:], r.encode()})
	}
	schema := c.Schema
	err := s.amend(func(w *session, kept *customs, used bool) error {
		if err := c.keepClock(w, kept.Schema); err != nil {
			return err
		}
		kept.Course, schema = c, c.Schema
		if !used {
			kept.ExactLearners = c.IDs == data.ExactIDs
		}
		return w.exec(putItem, items...)
	})
	schema.IDs = s.learnerRules()
	return schema, err
}

// keepClock holds on to the unit of times that count from a start of their own, once some are stored.
func (c *Course) keepClock(w *session, was data.Schema) error {
	c.Spelling.DateOrder = cmp.Or(c.Spelling.DateOrder, was.Spelling.DateOrder)
	unit := was.Spelling.TimeUnit
	if !was.RelativeTimes || unit == "" || c.RelativeTimes && c.Spelling.TimeUnit == unit {
		return nil
	}
	stored, err := w.hasRelativeTimes()
	if stored {
		c.RelativeTimes, c.Spelling.TimeUnit = true, unit
	}
	return err
}

// amend changes the customs. It tells change whether the store has ever held an answer.
func (s *Store) amend(change func(w *session, kept *customs, used bool) error) error {
	var kept customs
	// Replicas that start together take turns by the zero key.
	err := s.transact([]key{{}}, func(w *session) (err error) {
		var used bool
		if kept, err = w.customs(); err != nil {
			return err
		}
		if err := w.query(isUsed, nil, []any{&used}, nil); err != nil {
			return err
		}
		if err := change(w, &kept, used); err != nil {
			return err
		}
		return w.exec(putSetting, kept.row())
	})
	if err == nil {
		s.exactLearners.Store(kept.ExactLearners)
	}
	return err
}

func (s *Store) learnerRules() data.IDRules { return data.IDRules(!s.exactLearners.Load()) }

var errCourse = damaged("what it says of the course cannot be read")

func (s *session) customs() (c customs, _ error) {
	text, err := s.setting(customsSetting)
	switch {
	case err != nil:
	case text == nil:
		c.Course, err = s.earlierCourse()
	case json.Unmarshal(text, &c) != nil:
		err = errCourse
	}
	return c, err
}

// earlierCourse is as much as a server of 0.3.0 or before has left, which may be nothing.
func (s *session) earlierCourse() (c Course, _ error) {
	var earlier struct {
		Dated         bool              `json:"dated"`
		TimeUnit      string            `json:"time_unit"`
		ItemsAsSkills bool              `json:"items_as_skills"`
		SkillNames    map[string]string `json:"skill_names"`
	}
	text, err := s.setting(earlierCourseSetting)
	if text != nil && json.Unmarshal(text, &earlier) != nil {
		err = errCourse
	}
	c.Protocol, c.Format, c.IDs = string(data.Answers), "table", data.TidyIDs
	c.RelativeTimes, c.Spelling.TimeUnit = !earlier.Dated, earlier.TimeUnit
	c.ItemsAsSkills, c.SkillNames = earlier.ItemsAsSkills, earlier.SkillNames
	return c, err
}

// itemSkills gives the skills that each item had under the last model to know it.
func (s *session) itemSkills(rules data.IDRules) (map[string][]string, error) {
	skills := map[string][]string{}
	var body []byte
	return skills, s.query(getItems, nil, []any{&body}, func() error {
		r, err := decode(0, 0, body)
		skills[rules.Spell(r.Item)] = r.Skills
		return err
	})
}

// A log with no times is stored at time 0.
var getFirstTime = &statement{text: `select coalesce(min(moment), 0) from cldkt_answers where moment <> 0`}

func (s *session) firstTime() (time.Time, error) {
	var first int64
	err := s.query(getFirstTime, nil, []any{&first}, nil)
	return timeAt(first), err
}

// FirstTime is that of the earliest answer that is not undated. It goes through them all.
func (s *Store) FirstTime(ctx context.Context) (time.Time, error) { return s.scanner(ctx).firstTime() }

func (s *session) hasRelativeTimes() (bool, error) {
	first, err := s.firstTime()
	return first.UnixMilli() != 0 && data.IsRelative(first), err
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
	return r.SkillsGiven(func(item string) []string { return c.Skills[c.IDs.Spell(item)] })
}
