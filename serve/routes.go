package serve

import (
	"cmp"
	_ "embed" // the OpenAPI file
	"net/http"
	"slices"
	"strconv"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

//go:embed openapi.yaml
var openAPI []byte

type route struct {
	pattern string
	handle  func(*http.Request) (any, error)
	// public routes tell nothing of the model or the learners, and need no token.
	public bool
}

func (s *Server) routes() []route {
	const learner = "/v1/learners/{user_id}"
	return []route{
		{"GET /healthz", s.health, true},
		{"GET /openapi.yaml", func(*http.Request) (any, error) { return yamlFile(openAPI), nil }, true},
		{"GET /v1/model", s.describeModel, false},
		{"POST " + learner + "/answers", s.observe, false},
		{"GET " + learner + "/answers", s.history, false},
		{"POST " + learner + "/predict", s.predict, false},
		{"GET " + learner + "/mastery", s.mastery, false},
		{"GET " + learner + "/review", s.review, false},
		{"DELETE " + learner, s.delete, false},
	}
}

func learnerOf(r *http.Request) string { return r.PathValue("user_id") }

func (s *Server) health(*http.Request) (any, error) {
	_, err := s.store.Since("", store.Version{})
	return map[string]string{"status": "ok"}, err
}

func (s *Server) describeModel(*http.Request) (any, error) {
	trained := s.model.Trained()
	return map[string]any{"model": trained.Config.Model, "protocol": trained.Data.Protocol, "timed": s.model.Timed(), "interrupted": trained.Training.Interrupted,
		"skill_ids": append([]string{}, s.model.Skills()...)}, nil
}

// about starts every reply about a learner.
type about struct {
	Learner string `json:"user_id"`
	Answers int    `json:"answers"`
	// Unknown lists the request's skills that the model was not trained on.
	Unknown []string `json:"unknown_skill_ids,omitempty"`
}

func (s *Server) about(r *http.Request, answers int, skills []string) about {
	unknown := s.model.Trained().Skills.Unknown(skills)
	slices.Sort(unknown)
	return about{learnerOf(r), answers, slices.Compact(unknown)}
}

func (s *Server) observe(r *http.Request) (any, error) {
	var body answer
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	read, err := s.readAnswer(body)
	if err != nil {
		return nil, err
	}
	receipt, err := s.store.Add(learnerOf(r), store.Record{ID: string(body.ID), Answer: read}, s.now)
	if err == nil && receipt.Conflict {
		err = refuse(http.StatusConflict, "the learner has a different answer with answer_id %q", body.ID)
	}
	return struct {
		about
		Duplicate bool `json:"duplicate"`
	}{s.about(r, receipt.Answers, read.Skills), receipt.Duplicate}, err
}

func (s *Server) history(r *http.Request) (any, error) {
	type stored struct {
		ID      string    `json:"answer_id,omitempty"`
		Skills  []string  `json:"skill_ids"`
		Item    string    `json:"item_id,omitempty"`
		Time    time.Time `json:"timestamp"`
		Correct bool      `json:"correct"`
	}
	all, err := s.store.Since(learnerOf(r), store.Version{})
	history := make([]stored, len(all.Records))
	for i, a := range all.Records {
		history[i] = stored{a.ID, a.Skills, a.Item, a.Time, a.Correct}
	}
	return struct {
		about
		History []stored `json:"history"`
	}{s.about(r, len(history), nil), history}, err
}

func (s *Server) predict(r *http.Request) (any, error) {
	var body struct {
		Questions []question `json:"questions"`
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	if len(body.Questions) == 0 || len(body.Questions) > maxQuestions {
		return nil, badRequest("questions must list 1 to %d questions, not %d", maxQuestions, len(body.Questions))
	}
	var skills []string
	questions := make([]live.Question, len(body.Questions))
	for i, q := range body.Questions {
		var err error
		if questions[i], err = s.readQuestion(q); err != nil {
			return nil, err
		}
		skills = append(skills, questions[i].Skills...)
	}
	return s.withLearner(learnerOf(r), func(l *live.Learner, stored int) any {
		now := s.now(l.Last())
		for i := range questions {
			questions[i].Time = cmp.Or(questions[i].Time, now)
		}
		return struct {
			about
			P []float32 `json:"p"`
		}{s.about(r, stored, skills), l.Predict(questions...)}
	})
}

func (s *Server) mastery(r *http.Request) (any, error) {
	query, err := readQuery(r, "at", "skill_id")
	if err != nil {
		return nil, err
	}
	asked := query["skill_id"]
	for i := range asked {
		asked[i] = data.ID(asked[i])
	}
	if len(asked) > maxQuestions || slices.Contains(asked, "") {
		return nil, badRequest("give at most %d skill_id parameters, none of them empty", maxQuestions)
	}
	return s.standings(r, query.Get("at"), asked, func(l *live.Learner, at time.Time) []live.Standing {
		if len(asked) == 0 {
			return l.Standings(at, l.Skills()...)
		}
		return l.Standings(at, asked...)
	})
}

func (s *Server) review(r *http.Request) (any, error) {
	query, err := readQuery(r, "at", "limit")
	if err != nil {
		return nil, err
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "5"))
	if err != nil || limit < 1 || limit > maxQuestions {
		return nil, badRequest("limit must be a whole number from 1 to %d", maxQuestions)
	}
	return s.standings(r, query.Get("at"), nil, func(l *live.Learner, at time.Time) []live.Standing { return l.Review(at, limit) })
}

func (s *Server) standings(r *http.Request, when string, asked []string, choose func(*live.Learner, time.Time) []live.Standing) (any, error) {
	at, err := s.readTime(when)
	if err != nil {
		return nil, err
	}
	type named struct {
		live.Standing
		Name string `json:"skill_name,omitempty"`
	}
	return s.withLearner(learnerOf(r), func(l *live.Learner, stored int) any {
		skills := []named{}
		for _, standing := range choose(l, cmp.Or(at, s.now(l.Last()))) {
			skills = append(skills, named{standing, s.model.Trained().Data.SkillNames[standing.Skill]})
		}
		return struct {
			about
			Skills []named `json:"skills"`
		}{s.about(r, stored, asked), skills}
	})
}

func (s *Server) delete(r *http.Request) (any, error) {
	err := s.store.Delete(learnerOf(r))
	s.cache.Remove(learnerOf(r))
	return s.about(r, 0, nil), err
}
