package serve

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/train/traintest"
)

func TestUndatedAnswersAreServedAsTheStoresLogReadsThem(t *testing.T) {
	s, class := fresh(t), traintest.Stranger
	class.Answers = 300
	text := sim.Style{Time: func(int64) string { return "" }}.CSV(class)
	must(s.store.Import(t.Context(), traintest.Read(t, text, data.Answers)))
	s.observe("other", 0, live.Answer{Question: asked})
	later := asked.Time.Add(90 * 24 * time.Hour)
	log := must(s.store.Log(t.Context(), data.Options{Trained: &s.model().Trained().Data}))
	standing := s.ok(fmt.Sprint("GET /v1/learners/u99/mastery?skill_id=s1&at=", later.Unix()), "").Skills[0]
	traintest.Agree(t, "mastery", []float32{standing.Mastery},
		s.model().Replay(log, log.Find("u99")).Mastery(later, "s1"))
	s.ok("DELETE /v1/learners/other", "")

	// Each answer is predicted and then given. An earlier one moves the undated ones, and so does a deletion.
	for id, days := range []int{5, 9, -1, 20, 21} {
		if days < 0 {
			s.observe("u99", id, live.Answer{Question: asked})
			continue
		}
		q := asked
		q.Time = q.Time.Add(time.Duration(days) * 24 * time.Hour)
		served := s.predict("u99", q)
		s.observe("u99", id, live.Answer{Question: q, Correct: true})
		log := must(s.store.Log(t.Context(), data.Options{Trained: &s.model().Trained().Data}))
		l := s.model().NewLearner()
		l.ObserveRows(log, 0, log.Len()-1)
		traintest.Agree(t, fmt.Sprint("answer ", id), served, l.Predict(q))
		if id == 3 {
			s.ok("DELETE /v1/learners/u99/answers/2", "")
		}
	}
}

func TestAModelThatReadsNoTimesRefusesATime(t *testing.T) {
	untimed := traintest.Default(t, 1)
	untimed.Data.HasTime = false
	s := start(t, untimed, t.TempDir()+"/store", "")
	for _, route := range strings.Fields("mastery review") {
		s.refused(http.StatusBadRequest, "reads no times", "GET /v1/learners/a/"+route+"?at=1700000000", "")
		s.ok("GET /v1/learners/a/"+route, "")
	}
	s.refused(http.StatusBadRequest, "reads no times", "POST /v1/mastery", `{"user_ids":["a"],"at":1700000000}`)
}
