package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/serve/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// running is a server on a free port of loopback, and its client.
type running struct {
	*Server
	t       testing.TB
	address string
	client  *http.Client
	header  http.Header
	stop    func()
}

func start(t testing.TB, trained *model.Model, path, token string) *running {
	answers, listener := must(store.Open(path)), must(net.Listen("tcp", "127.0.0.1:0"))
	s := &running{Server: New(must(live.New(trained)), answers, token, log.New(t.Output(), "", 0)), t: t,
		address: listener.Addr().String(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}, header: http.Header{}}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, listener) }()
	s.stop = sync.OnceFunc(func() {
		s.client.CloseIdleConnections()
		cancel()
		if served, closed := <-done, answers.Close(); served != nil || closed != nil {
			t.Error(served, closed)
		}
	})
	t.Cleanup(s.stop)
	return s
}

// send takes a line like "GET /healthz".
func (s *running) send(line, body string) (*http.Response, []byte) {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequest(method, "http://"+s.address+path, strings.NewReader(body)))
	request.Header, request.Host = s.header.Clone(), s.header.Get("Host")
	response := must(s.client.Do(request))
	defer response.Body.Close()
	return response, must(io.ReadAll(response.Body))
}

type anyReply struct {
	Answers   int
	Duplicate bool
	P         []float32
	Skills    []live.Standing
	Unknown   []string `json:"unknown_skill_ids"`
}

func (s *running) ok(line, body string) (reply anyReply) {
	s.t.Helper()
	response, text := s.send(line, body)
	if err := json.Unmarshal(text, &reply); err != nil || response.StatusCode != http.StatusOK {
		s.t.Errorf("%s %s: %s %s", line, body, response.Status, text)
	}
	return reply
}

func (s *running) refused(status int, want, line, body string) {
	s.t.Helper()
	if response, text := s.send(line, body); response.StatusCode != status || !bytes.Contains(text, []byte(want)) {
		s.t.Errorf("%s %.80s: got %s %s, want %d %q", line, body, response.Status, text, status, want)
	}
}

func fields(q live.Question) string {
	text := fmt.Sprintf(`"skill_ids":%s,"item_id":%s`, must(json.Marshal(q.Skills)), must(json.Marshal(q.Item)))
	if !q.Time.IsZero() {
		text += fmt.Sprint(`,"timestamp":`, q.Time.Unix())
	}
	return text
}

func (s *running) observe(learner string, id int, a live.Answer) anyReply {
	s.t.Helper()
	return s.ok("POST /v1/learners/"+learner+"/answers", fmt.Sprintf(`{"answer_id":%d,%s,"correct":%t}`, id, fields(a.Question), a.Correct))
}

func (s *running) predict(learner string, q live.Question) []float32 {
	s.t.Helper()
	return s.ok("POST /v1/learners/"+learner+"/predict", `{"questions":[{`+fields(q)+`}]}`).P
}
