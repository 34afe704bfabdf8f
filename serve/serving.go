package serve

import (
	"encoding/hex"
	"sync/atomic"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/serve/store"
)

// serving is the server under one model. A request keeps the one that it began with.
type serving struct {
	*Server
	model       *live.Model
	fingerprint string
	cache       *cache
	// requests says how their times are written.
	requests data.Summary
	// datesMatter says that the model reads times, and that those are dates.
	datesMatter bool
	// firstTime is the store's, once it has been needed.
	firstTime atomic.Pointer[time.Time]
}

func (s *Server) use(m *live.Model) error {
	fingerprint, err := m.Trained().Fingerprint()
	if err != nil {
		return err
	}
	trained := m.Trained().Data
	schema, err := s.store.Remember(courseOf(m.Trained()))
	if err != nil {
		// Reads go on from a store that is full.
		s.log.Warn("cannot store the model's items; exports will have the last model's skills for them", "error", err)
	}
	if schema.IDs != trained.IDs {
		s.log.Warn("the store was begun under other rules for ids than the model's, and goes on with its own",
			"learner_1.0_is_1", schema.IDs == data.TidyIDs)
	}
	if unit := schema.Spelling.TimeUnit; unit != trained.Spelling.TimeUnit {
		s.log.Warn("the times of requests keep the unit of those stored, which is not the model's", "unit", unit)
	}
	s.current.Store(&serving{Server: s, model: m, fingerprint: hex.EncodeToString(fingerprint),
		cache: newCache(s.cacheBytes), requests: data.Summary{Schema: schema},
		datesMatter: m.Timed() && !schema.RelativeTimes})
	return nil
}

func courseOf(trained *model.Model) store.Course {
	c := store.Course{Reading: trained.Data.Reading(), Skills: map[string][]string{},
		SkillNames: trained.Data.SkillNames}
	for _, item := range trained.Items.Names {
		if skills := trained.UsualSkills(item); len(skills) > 0 && !c.ItemsAsSkills {
			c.Skills[item] = skills
		}
	}
	return c
}

// Reload serves the model in a run's folder from now on. If it cannot, the last one stays, and the log says why.
func (s *Server) Reload(path string) {
	m, err := live.Load(path)
	if err == nil {
		err = s.use(m)
	}
	if err != nil {
		s.metrics.reloads.WithLabelValues("failed").Inc()
		s.log.Error("cannot reload; the last model still serves", "error", err, "fingerprint", s.current.Load().
			fingerprint)
		return
	}
	s.metrics.reloads.WithLabelValues("done").Inc()
	s.log.Info("reloaded", "model", m.Trained().Config.Model, "fingerprint", s.current.Load().fingerprint,
		"interrupted", m.Trained().Training.Interrupted)
}
