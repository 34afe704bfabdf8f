package serve

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/live"
	"cldkt-gpu/train/traintest"
)

func TestManyAnswersAreStoredTogetherOrNotAtAll(t *testing.T) {
	onBoth(t, func(t *testing.T, s *running) {
		const a1, b1 = `{"user_id":"a","answer_id":1,"item_id":"q1","correct":1}`, `{"user_id":7,"answer_id":1,` +
			`"item_id":"zz","correct":0}`
		send := func(answers ...string) string { return `{"answers":[` + strings.Join(answers, ",") + `]}` }
		s.refused(http.StatusConflict, "answers[2]: the learner has a different", "POST /v1/answers",
			send(a1, b1, strings.Replace(a1, "q1", "q2", 1)))
		s.refused(http.StatusBadRequest, "answers[1]: a user_id", "POST /v1/answers",
			send(a1, `{"answer_id":1,"correct":1}`))
		s.refused(http.StatusBadRequest, "answers[1]: the timestamp", "POST /v1/answers",
			send(a1, `{"user_id":"a","timestamp":"2099-01-01","correct":1}`))
		s.refused(http.StatusBadRequest, "1 to 1000", "POST /v1/answers",
			send(slices.Repeat([]string{a1}, maxListed+1)...))
		want := []anyReply{{Learner: "a", Answers: 1}, {Learner: "7", Answers: 1, UnknownItems: []string{"zz"}},
			{Learner: "a", Answers: 1, Duplicate: true}}
		if got := s.ok("POST /v1/answers", send(a1, b1, a1)).Results; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
		// The state in memory is just before the first of these, and must not pass for whole after it.
		s.ok("GET /v1/learners/a/review", "")
		s.ok("POST /v1/answers", send(strings.Replace(a1, ":1,", ":8,", 1), strings.Replace(a1, ":1,", ":9,", 1)))
		if got := s.ok("GET /v1/learners/a/review", "").Answers; got != 3 {
			t.Errorf("%d answers, want 3", got)
		}
		var full []string
		for i := range maxListed {
			full = append(full, fmt.Sprintf(`{"user_id":%d,"answer_id":2,"correct":1}`, i))
		}
		s.ok("POST /v1/answers", send(full...))
		if s.ok("GET /v1/learners/7/answers", "").Answers != 2 {
			t.Error("a full request was not stored")
		}
	})
}

func TestAClassGetsWhatEachLearnerWould(t *testing.T) {
	onBoth(t, func(t *testing.T, s *running) {
		s.observe("a", 1, live.Answer{Question: asked, Correct: true})
		s.observe("7", 1, live.Answer{Question: live.Question{Item: "q21", Time: asked.Time}})
		for skills, query := range map[string]string{`[]`: "", `["s1"," zz"]`: "&skill_id=s1&skill_id=zz"} {
			class := s.ok("POST /v1/mastery", `{"user_ids":["a",7,"new"],"at":1700090000,"skill_ids":`+skills+`}`).
				Learners
			for i, learner := range []string{"a", "7", "new"} {
				if want := s.ok("GET /v1/learners/"+learner+"/mastery?at=1700090000"+query, ""); len(class) != 3 ||
					!reflect.DeepEqual(class[i], want) {
					t.Errorf("got %+v, want %+v", class, want)
				}
			}
		}
		many := func(n int) string { return "[" + strings.Repeat("1,", n-1) + "1]" }
		s.refused(http.StatusBadRequest, "1 to 1000", "POST /v1/mastery", `{"user_ids":`+many(1001)+`}`)
		s.refused(http.StatusRequestEntityTooLarge, "limit of 100000", "POST /v1/mastery",
			`{"user_ids":`+many(1000)+`,"skill_ids":`+many(101)+`}`)
	})
}

func TestAKnownItemHasItsSkillsAndAnUnknownOneIsNamed(t *testing.T) {
	s, bare := fresh(t), live.Question{Item: "q5", Time: asked.Time}
	whole := live.Question{Skills: []string{"s1"}, Item: bare.Item, Time: bare.Time}
	s.observe("a", 1, live.Answer{Question: bare})
	s.observe("b", 1, live.Answer{Question: whole})
	traintest.Agree(t, "with no skills", s.predict("a", bare), s.predict("b", whole))
	reply := s.ok(predictForA,
		`{"questions":[{"item_id":"zz"},{"item_id":"q5"},{"item_id":" zz","skill_ids":["yy"]},{}]}`)
	if !slices.Equal(reply.UnknownItems, []string{"zz"}) || !slices.Equal(reply.Unknown, []string{"yy"}) {
		t.Errorf("%+v", reply)
	}
}

func TestAnUnknownRouteOrMethodGetsTheJSONError(t *testing.T) {
	s := fresh(t)
	s.observe("a", 1, live.Answer{Question: asked})
	for _, line := range []string{"GET /", "GET /v2/model", "GET /v1/learners//answers", "DELETE /v1/learners/a/",
		"DELETE /v1/learners/a/answers/.."} {
		s.refused(http.StatusNotFound, `{"error":"there is no such route`, line, "")
	}
	s.refused(http.StatusMethodNotAllowed, `{"error":"this route takes only POST, GET"}`,
		"DELETE /v1/learners/a/answers", "")
	if response, _ := s.send("PUT /healthz", ""); response.Header.Get("Allow") != "GET" ||
		s.ok("GET /v1/learners/a/answers", "").Answers != 1 {
		t.Errorf("headers %v, or an answer was lost", response.Header)
	}
}

func TestARetryAfterADeletionSaysSo(t *testing.T) {
	onBoth(t, func(t *testing.T, s *running) {
		for id, path := range []string{"/answers/0", ""} {
			s.observe("a", id, live.Answer{Question: asked})
			if reply := s.ok("DELETE /v1/learners/a"+path, ""); reply.Answers != 0 || reply.Found != (path != "") {
				t.Errorf("deleting %q: %+v", path, reply)
			}
			if reply := s.observe("a", id, live.Answer{Question: asked}); !reply.Deleted || !reply.Duplicate ||
				reply.Answers != 0 {
				t.Errorf("after deleting %q: %+v", path, reply)
			}
		}
	})
}
