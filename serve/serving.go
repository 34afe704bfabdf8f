package serve

import (
	"encoding/hex"

	lru "github.com/hashicorp/golang-lru/v2"

	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/serve/store"
)

// serving is the server under one model. A request keeps the one that it began with.
type serving struct {
	*Server
	model       *live.Model
	fingerprint string
	cache       *lru.Cache[string, *cached]
}

func (s *Server) use(m *live.Model) error {
	fingerprint, err := m.Trained().Fingerprint()
	if err != nil {
		return err
	}
	if err := s.store.Remember(courseOf(m.Trained())); err != nil {
		// Reads go on from a store that is full.
		s.log.Warn("cannot store the model's items; exports will have the last model's skills for them", "error", err)
	}
	cache, _ := lru.New[string, *cached](cachedLearners) // fails only for a size under 1
	s.current.Store(&serving{s, m, hex.EncodeToString(fingerprint), cache})
	return nil
}

func courseOf(trained *model.Model) store.Course {
	log := trained.Data
	c := store.Course{Dated: log.HasTime && !log.RelativeTimes, TimeUnit: log.Spelling.TimeUnit,
		ItemsAsSkills: log.ItemsAsSkills,
		Skills:        map[string][]string{}, SkillNames: log.SkillNames}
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
