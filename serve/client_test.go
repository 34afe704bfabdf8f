package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/serve/store"
	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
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
	logged  *lines
}

type lines struct {
	sync.Mutex
	text []byte
}

func (l *lines) Write(line []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text = append(l.text, line...)
	return len(line), nil
}

func (l *lines) String() string {
	l.Lock()
	defer l.Unlock()
	return string(l.text)
}

func TestMain(m *testing.M) { storetest.Main(m) }

// lesserIfShort keeps a test quick under the race detector.
func lesserIfShort(usual, short int) int {
	if testing.Short() {
		return min(usual, short)
	}
	return usual
}

var trainedOnce sync.Map

// defaultModel must not be changed.
func defaultModel(t testing.TB, seed int) *model.Model {
	if _, done := trainedOnce.Load(seed); !done {
		trainedOnce.Store(seed, traintest.Default(t, seed))
	}
	trained, _ := trainedOnce.Load(seed)
	return trained.(*model.Model)
}

func fresh(t testing.TB) *running { return start(t, defaultModel(t, 1), t.TempDir()+"/store", "") }

// onBoth runs a test on a new server of each kind of store.
func onBoth(t *testing.T, test func(t *testing.T, s *running)) {
	storetest.OnBoth(t, func(t *testing.T, address func() string) {
		test(t, start(t, defaultModel(t, 1), address(), ""))
	})
}

func (s *running) model() *live.Model { return s.current.Load().model }

// metric reads one line of /metrics.
func (s *running) metric(name string) float64 {
	s.t.Helper()
	_, text := s.send("GET /metrics", "")
	_, rest, found := strings.Cut(string(text), "\ncldkt_"+name+" ")
	if !found {
		s.t.Fatalf("there is no %s in\n%s", name, text)
	}
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
}

func start(t testing.TB, trained *model.Model, address, token string) *running {
	answers, listener := must(store.Open(t.Context(), address)), must(net.Listen("tcp", "127.0.0.1:0"))
	logged := &lines{}
	s := &running{Server: must(New(must(live.New(trained)), answers, Options{Token: token,
		Log: slog.New(slog.NewTextHandler(logged, nil))})), t: t, logged: logged,
		address: listener.Addr().String(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		header: http.Header{}}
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
	Answers                   int
	Duplicate, Deleted, Found bool
	Learner                   string `json:"user_id"`
	Fingerprint               string
	Results, Learners         []anyReply
	UnknownItems              []string `json:"unknown_item_ids"`
	P                         []float32
	Skills                    []live.Standing
	Unknown                   []string `json:"unknown_skill_ids"`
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
	return s.ok("POST /v1/learners/"+learner+"/answers", fmt.Sprintf(`{"answer_id":%d,%s,"correct":%t}`, id,
		fields(a.Question), a.Correct))
}

func (s *running) predict(learner string, q live.Question) []float32 {
	s.t.Helper()
	return s.ok("POST /v1/learners/"+learner+"/predict", `{"questions":[{`+fields(q)+`}]}`).P
}
