package serve

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
)

const answersOfA, predictForA = "POST /v1/learners/a/answers", "POST /v1/learners/a/predict"

func TestTheServerAgreesWithPredictAndARetrainedModelTakesOver(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, address func() string) {
		class := traintest.Stranger
		class.Answers = lesserIfShort(class.Answers, 60)
		log, path := traintest.Read(t, class.CSV(), data.Answers), address()
		first, second, last := defaultModel(t, 1), defaultModel(t, 2), log.Len()-1
		s := start(t, first, path, "")
		var got []float32
		for row := range log.Len() {
			answer := log.Answer(row)
			got = append(got, s.predict("a", answer.Question)...)
			if row < last {
				s.observe("a", row, answer)
			}
		}
		traintest.Agree(t, "served", got, must(live.Score(first, cpu.New(1), log)))
		s.stop()
		s = start(t, second, path, "")
		traintest.Agree(t, "retrained", s.predict("a", log.Answer(last).Question),
			must(live.Score(second, cpu.New(1), log))[last:])
	})
}

func TestAnswersInAnyOrderWithRetriesGiveTheSameLearner(t *testing.T) {
	onBoth(t, func(t *testing.T, s *running) {
		log := traintest.Read(t, sim.Class{Learners: 1, Answers: lesserIfShort(100, 30), Skills: 8, Items: 40,
			Untidy: true}.CSV(), data.Answers)
		for row := range log.Time {
			log.Time[row] += int64(row) * 1000 // ties go by arrival
		}
		var clients sync.WaitGroup
		var firsts atomic.Int32
		for client := range uint64(4) {
			clients.Go(func() {
				for _, row := range rand.New(rand.NewPCG(client, 0)).Perm(log.Len()) {
					if !s.observe("a", row, log.Answer(row)).Duplicate {
						firsts.Add(1)
					}
					s.ok("GET /v1/learners/a/review", "")
				}
			})
		}
		clients.Wait()
		want, got := s.model().Replay(log, 0), s.ok("GET /v1/learners/a/mastery?at=1700000000", "")
		if got.Answers != log.Len() || int(firsts.Load()) != log.Len() {
			t.Errorf("%d answers stored and %d taken as new, want %d", got.Answers, firsts.Load(), log.Len())
		}
		var mastery []float32
		for _, standing := range got.Skills {
			mastery = append(mastery, standing.Mastery)
		}
		at := time.Unix(1700000000, 0)
		traintest.Agree(t, "mastery", mastery, want.Mastery(at, want.Skills()...))
		if review := s.ok("GET /v1/learners/a/review?limit=2&at=1700000000", "").Skills; len(review) != 2 ||
			review[0].Skill != want.Review(at, 1)[0].Skill {
			t.Errorf("review %v", review)
		}
	})
}

func TestWhatCountsAsARetry(t *testing.T) {
	onBoth(t, func(t *testing.T, s *running) {
		for _, step := range []struct {
			body    string
			answers int
		}{
			{`{"skill_ids":["s0",5],"timestamp":1600000000,"correct":1}`, 1},
			{`{"skill_ids":["5","s0"],"timestamp":"2020-09-13T12:26:40Z","correct":true}`, 1},
			{`{"skill_ids":["s0",5],"timestamp":1600000000000,"correct":true}`, 1},
			{`{"skill_ids":["s0",5],"timestamp":1600000000,"correct":0}`, 2},
			{`{"answer_id":"x","skill_ids":["s0"],"correct":true}`, 3},
			{`{"answer_id":"x","skill_ids":["s0"],"correct":true}`, 3},
			{`{"answer_id":"y","skill_ids":["s0"],"correct":true}`, 4},
		} {
			if got := s.ok(answersOfA, step.body).Answers; got != step.answers {
				t.Errorf("%s: %d answers, want %d", step.body, got, step.answers)
			}
		}
		s.refused(http.StatusConflict, "different answer", answersOfA,
			`{"answer_id":"x","skill_ids":["s0"],"correct":false}`)
		if got := s.ok("POST /v1/learners/b/answers",
			`{"answer_id":"x","skill_ids":["s0","zz"],"correct":false}`); got.Duplicate ||
			!slices.Equal(got.Unknown, []string{"zz"}) {
			t.Errorf("another learner's answer: %+v", got)
		}
	})
}

func TestTheClockStandsInOnlyBesideDates(t *testing.T) {
	trained := traintest.Default(t, 1)
	trained.Data.RelativeTimes = true
	s := start(t, trained, t.TempDir()+"/store", "")
	s.ok(answersOfA, `{"skill_ids":["s0"],"timestamp":500,"correct":1}`)
	for learner, want := range map[string]time.Time{"a": time.Unix(500, 0), "b": time.Now()} {
		s.ok("POST /v1/learners/"+learner+"/answers", `{"answer_id":1,"skill_ids":["s0"],"correct":1}`)
		if got := s.ok("GET /v1/learners/"+learner+"/mastery", "").Skills[0].Last; got.Sub(want).Abs() > time.Hour {
			t.Errorf("%s answered at %v, want %v", learner, got, want)
		}
	}
}

func TestADeletedLearnerStartsAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, s *running) {
		q := live.Question{Skills: []string{"s0"}, Time: time.Unix(1600000000, 0)}
		const odd = "a%2Fb%20%C3%A9"
		unknown := s.predict("nobody", q)
		for _, learner := range []string{"a", odd} {
			s.observe(learner, 1, live.Answer{Question: q})
			s.predict(learner, q)
		}
		s.ok("DELETE /v1/learners/"+odd, "")
		traintest.Agree(t, "deleted", s.predict(odd, q), unknown)
		if got := s.observe(odd, 1, live.Answer{Question: q, Correct: true}); got.Answers != 1 || got.Duplicate {
			t.Errorf("after deletion: %+v", got)
		}
		if s.ok("GET /v1/learners/a/answers", "").Answers != 1 {
			t.Error("another learner lost an answer")
		}
	})
}

func TestBadRequestsAreRefusedAndStoreNothing(t *testing.T) {
	s := fresh(t)
	for body, want := range map[string]string{
		``:                                 "one JSON object",
		`[]`:                               "one JSON object",
		`{"answer_id":1,"correct":1} {}`:   "one JSON object",
		`{"answer_id":1`:                   "unexpected EOF",
		`{"answer_id":1}`:                  "correct must be",
		`{"answer_id":1,"correct":0.5}`:    "correct must be",
		`{"correct":1}`:                    "answer_id or a timestamp",
		`{"skill":"s0"}`:                   `unknown field \"skill\"`,
		`{"skill_ids":"s0"}`:               "skill_ids cannot be a JSON string",
		`{"item_id":{}}`:                   "a string or a number",
		`{"correct":1,"timestamp":"soon"}`: "not a time",
		`{"correct":1,"timestamp":1e300}`:  "not a time",
		`{"correct":1,"timestamp":"2099-01-01T00:00:00Z"}`:               "more than a day ahead",
		`{"item_id":"` + strings.Repeat("x", 20_000) + `"}`:              "longer than the limit",
		`{"correct":1,"skill_ids":[` + strings.Repeat("1,", 300) + `1]}`: "at most 256 skills",
	} {
		s.refused(http.StatusBadRequest, want, answersOfA, body)
	}
	s.refused(http.StatusRequestEntityTooLarge, "limit", answersOfA, strings.Repeat(" ", maxBodyBytes+1))
	s.refused(http.StatusBadRequest, "1 to 1000", predictForA, `{"questions":[]}`)
	s.refused(http.StatusBadRequest, "1 to 1000", predictForA, `{"questions":[`+strings.Repeat("{},", maxListed)+`{}]}`)
	for query, want := range map[string]string{"review?limit=0": "limit must", "review?at=soon": "not a time",
		"review?target=80": "target must", "mastery?skill=1": "no parameter", "mastery?skill_id=": "empty"} {
		s.refused(http.StatusBadRequest, want, "GET /v1/learners/a/"+query, "")
	}
	if got := s.ok("GET /v1/learners/a/answers", "").Answers; got != 0 {
		t.Errorf("%d answers were stored", got)
	}
}

func TestATokenGuardsEveryRouteThatIsNotPublic(t *testing.T) {
	s := start(t, defaultModel(t, 1), t.TempDir()+"/store", "secret")
	for _, header := range []string{"", "Bearer", "Bearer secre", "Basic secret"} {
		s.header.Set("Authorization", header)
		for _, route := range routes {
			if strings.Contains(route.pattern, "/v1/") || route.pattern == "GET /metrics" {
				s.refused(http.StatusUnauthorized, "token", strings.Replace(route.pattern, "{user_id}", "a", 1), "")
			}
		}
		s.ok("GET /healthz", "")
		s.ok("GET /readyz", "")
	}
	s.header.Set("Authorization", "Bearer secret")
	s.ok("GET /v1/model", "")
}

func TestWithoutATokenOnlyThisMachineIsServed(t *testing.T) {
	// Address opens no socket.
	for address, needsToken := range map[string]bool{"127.0.0.1:0": false, "[::1]:0": false, ":0": true,
		"0.0.0.0:0": true, "[::]:0": true} {
		if _, err := Address(address, false); (err != nil) != needsToken {
			t.Errorf("%s: %v", address, err)
		}
		if _, err := Address(address, true); err != nil {
			t.Errorf("%s with a token: %v", address, err)
		}
	}
	s := fresh(t)
	for name, value := range map[string]string{"Host": "site.invalid", "Origin": "http://site.invalid"} {
		s.header = http.Header{name: {value}}
		s.refused(http.StatusForbidden, "localhost", answersOfA, `{"answer_id":1,"correct":1}`)
	}
}

func TestShutdownFinishesARequestUnderWay(t *testing.T) {
	s, body := fresh(t), `{"answer_id":1,"correct":1}`
	connection := must(net.Dial("tcp", s.address))
	defer connection.Close()
	fmt.Fprintf(connection, "%s HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		answersOfA, len(body))
	replies := bufio.NewReader(connection)
	must(http.ReadResponse(replies, nil)) // the handler now waits for the body
	go s.stop()
	time.Sleep(50 * time.Millisecond)
	must(io.WriteString(connection, body))
	if response := must(http.ReadResponse(replies, nil)); response.StatusCode != http.StatusOK {
		t.Error(response.Status)
	}
}
