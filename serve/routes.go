package serve

import (
	"net/http"
	"slices"

	"cldkt-gpu/live"
)

type route struct {
	pattern string
	// handle returns what to send as JSON, or an http.Handler to send something else.
	handle func(*serving, *http.Request) (any, error)
	// public routes tell nothing of the model or the learners, and need no token.
	public bool
}

const learnerPath = "/v1/learners/{user_id}"

var routes = []route{
	{"GET /healthz", (*serving).health, true},
	{"GET /readyz", (*serving).ready, true},
	{"GET /openapi.yaml", (*serving).describeRoutes, true},
	{"GET /metrics", (*serving).measurements, false},
	{"GET /v1/model", (*serving).describeModel, false},
	{"POST /v1/answers", (*serving).observeMany, false},
	{"POST /v1/mastery", (*serving).classMastery, false},
	{"POST " + learnerPath + "/answers", (*serving).observe, false},
	{"GET " + learnerPath + "/answers", (*serving).history, false},
	{"POST " + learnerPath + "/predict", (*serving).predict, false},
	{"GET " + learnerPath + "/mastery", (*serving).mastery, false},
	{"GET " + learnerPath + "/review", (*serving).review, false},
	{"PATCH " + learnerPath + "/answers/{answer_id}", (*serving).regrade, false},
	{"DELETE " + learnerPath + "/answers/{answer_id}", (*serving).deleteAnswer, false},
	{"DELETE " + learnerPath, (*serving).erase, false},
}

func learnerOf(r *http.Request) string { return r.PathValue("user_id") }

// about starts every reply about a learner.
type about struct {
	Learner string `json:"user_id"`
	Answers int    `json:"answers"`
	unknown
}

// unknown lists the request's ids that the model was not trained on.
type unknown struct {
	UnknownSkills []string `json:"unknown_skill_ids,omitempty"`
	UnknownItems  []string `json:"unknown_item_ids,omitempty"`
}

// unknownIn also counts the questions' ids for the metrics.
func (v *serving) unknownIn(questions ...live.Question) unknown {
	trained := v.model.Trained()
	var skills, items []string
	for _, q := range questions {
		q = trained.Spell(q)
		skills = append(skills, q.Skills...)
		if q.Item != "" {
			items = append(items, q.Item)
		}
	}
	u := unknown{trained.Skills.Unknown(skills), trained.Items.Unknown(items)}
	v.metrics.skills.Add(float64(len(skills)))
	v.metrics.items.Add(float64(len(items)))
	v.metrics.unknownSkills.Add(float64(len(u.UnknownSkills)))
	v.metrics.unknownItems.Add(float64(len(u.UnknownItems)))
	return unknown{distinct(u.UnknownSkills), distinct(u.UnknownItems)}
}

func distinct(ids []string) []string {
	slices.Sort(ids)
	return slices.Compact(ids)
}
