//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
)

// server is a process that serves the folder run, on a free port of loopback.
type server struct {
	*exec.Cmd
	t     *testing.T
	url   string
	log   string // the file of its standard error
	token string
}

func startServer(t *testing.T, args ...string) *server {
	return startCommand(t, asProcess(t, append([]string{"serve", "run", "--listen", "127.0.0.1:0"}, args...)...))
}

func startCommand(t *testing.T, cmd *exec.Cmd) *server {
	log, err := os.CreateTemp(".", "log")
	succeed(t, err)
	defer log.Close()
	cmd.Stderr = log
	succeed(t, cmd.Start())
	s := &server{Cmd: cmd, t: t, log: log.Name()}
	t.Cleanup(s.kill)
	s.url = s.await(`(http://\S+) with`)[1]
	if !slices.Contains(cmd.Args, "--no-token") {
		s.token = strings.TrimSpace(stdoutOf(t, "store", "token"))
	}
	return s
}

func (s *server) kill() {
	_ = s.Process.Kill()
	_ = s.Wait()
}

// await returns a match in the server's log, once there is one.
func (s *server) await(pattern string) []string {
	s.t.Helper()
	for range 10_000 {
		log := fileText(s.t, s.log)
		if match := regexp.MustCompile(pattern).FindStringSubmatch(log); match != nil {
			return match
		} else if strings.Contains(log, "cldkt-gpu: ") {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	s.t.Fatalf("there is no %s in the log:\n%s", pattern, fileText(s.t, s.log))
	return nil
}

type served struct {
	status       int
	Answers      int
	P            []float32
	Fingerprint  string
	UnknownItems []string `json:"unknown_item_ids"`
	History      []struct {
		ID        string `json:"answer_id"`
		Item      string `json:"item_id"`
		Timestamp time.Time
		Correct   bool
	}
}

// send takes a line like "GET /healthz". The status is 0 if no whole reply came.
func (s *server) send(line, body string) (reply served) {
	method, path, _ := strings.Cut(line, " ")
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply
	}
	defer response.Body.Close()
	if json.NewDecoder(response.Body).Decode(&reply) == nil {
		reply.status = response.StatusCode
	}
	return reply
}

func (s *server) ok(line, body string) served {
	s.t.Helper()
	reply := s.send(line, body)
	if reply.status != http.StatusOK {
		s.t.Fatalf("%s gave %d; the log:\n%s", line, reply.status, fileText(s.t, s.log))
	}
	return reply
}

func (s *server) answer(learner string, id int) served {
	return s.send("POST /v1/learners/"+learner+"/answers",
		fmt.Sprintf(`{"answer_id":%d,"skill_ids":["s0"],"correct":true}`, id))
}

// expectOnce fails unless a learner has each of the answers that were acknowledged once, and no other twice.
func (s *server) expectOnce(learner string, acknowledged []int) {
	s.t.Helper()
	ids := map[string]int{}
	for _, answer := range s.ok("GET /v1/learners/"+learner+"/answers", "").History {
		ids[answer.ID]++
		if ids[answer.ID] > 1 {
			s.t.Fatalf("answer %s of learner %s is doubled", answer.ID, learner)
		}
	}
	for _, id := range acknowledged {
		if ids[fmt.Sprint(id)] == 0 {
			s.t.Fatalf("answer %d of learner %s is lost", id, learner)
		}
	}
}

// pupil sends answers in turn. One that a kill cuts short is sent again in the next round.
type pupil struct {
	learner      string
	next         int
	acknowledged []int
}

// writeUntilHarmed has every pupil write to each server in turn, and calls harm while they do.
func writeUntilHarmed(t *testing.T, pupils []*pupil, servers []*server, wait time.Duration, harm func()) {
	var clients, started sync.WaitGroup
	var harmed atomic.Bool
	started.Add(len(pupils))
	for _, p := range pupils {
		clients.Go(func() {
			begun := sync.OnceFunc(started.Done)
			defer begun()
			for try := 0; try < 100_000 && !harmed.Load(); try++ {
				written := servers[try%len(servers)].answer(p.learner, p.next)
				if written.status != http.StatusOK {
					time.Sleep(time.Millisecond)
					continue
				}
				p.acknowledged, p.next = append(p.acknowledged, p.next), p.next+1
				read := servers[(try+1)%len(servers)].send("GET /v1/learners/"+p.learner+"/review", "")
				begun()
				if read.status == http.StatusOK && read.Answers < written.Answers {
					t.Errorf("a read has %d answers, after a write that made %d", read.Answers, written.Answers)
				}
			}
		})
	}
	started.Wait()
	time.Sleep(wait)
	harm()
	harmed.Store(true)
	clients.Wait()
}

var kills = flag.Int("kills", 20, "how often the tests of serve kill a server or its database")

// survive goes through rounds of harm. Two pupils share each learner, and some answers too.
func survive(t *testing.T, address string, replicas int, database *storetest.Postgres) {
	t.Setenv("CLDKT_GPU_STORE", address)
	pupils, servers := make([]*pupil, 8), make([]*server, replicas)
	for i := range pupils {
		pupils[i] = &pupil{learner: fmt.Sprint(i / 2), next: i % 4 / 3 * 1_000_000}
	}
	for i := range servers {
		servers[i] = startServer(t)
	}
	rounds := *kills
	if testing.Short() {
		rounds = 5
	}
	for round := range rounds {
		victim, wait := round%replicas, time.Duration(round%20)*time.Millisecond
		if database != nil && round%5 == 4 {
			writeUntilHarmed(t, pupils, servers, wait, func() { database.Crash(); database.Start(t) })
			writeUntilHarmed(t, pupils, servers, 0, func() {})
		} else {
			writeUntilHarmed(t, pupils, servers, wait, servers[victim].kill)
			servers[victim] = startServer(t)
		}
		for _, p := range pupils {
			servers[victim].expectOnce(p.learner, p.acknowledged)
		}
	}
	t.Log(stdoutOf(t, "store", "check"))
	for _, s := range servers {
		if err := s.Process.Signal(syscall.SIGTERM); err != nil || s.Wait() != nil ||
			strings.Contains(fileText(t, s.log), storetest.Password) {
			t.Errorf("SIGTERM gave %v; the log:\n%s", s.ProcessState, fileText(t, s.log))
		}
	}
}

func TestNoAcknowledgedAnswerIsLostOrDoubledByKills(t *testing.T) {
	inTrainedFolder(t)
	t.Run("sqlite", func(t *testing.T) { survive(t, "learners.db", 1, nil) })
	t.Run("postgres", func(t *testing.T) {
		database := storetest.Own(t)
		survive(t, database.Fresh(t), 2, database)
	})
	t.Run("pooled", func(t *testing.T) { survive(t, storetest.Own(t).Pooled(t)(), 2, nil) })
}

func TestServeImportsALogOnce(t *testing.T) {
	inTrainedFolder(t)
	succeed(t, os.Rename("course.csv", "a,b.csv"))
	for range 2 {
		s := startServer(t, "--import", "a,b.csv", "--import", "small.csv", "--threads", "1")
		if got := s.ok("GET /v1/learners/u3/answers", "").Answers; got != 40 {
			t.Errorf("%d answers, want 40", got)
		}
		s.kill()
	}
}

func TestAFullDiskIsNotReadyAndLosesNothing(t *testing.T) {
	inTrainedFolder(t)
	program := asProcess(t, "serve", "run", "--listen", "127.0.0.1:0")
	limited := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `ulimit -f 600 && exec "$@"`, "sh"},
		program.Args...)...)
	limited.Env = program.Env
	s := startCommand(t, limited)
	var acknowledged []int
	for id := 0; id < 1000 && s.answer("a", id).status == http.StatusOK; id++ {
		acknowledged = append(acknowledged, id)
	}
	if status := s.send("GET /readyz", "").status; status != http.StatusServiceUnavailable || len(acknowledged) == 0 {
		t.Errorf("readiness gives %d after %d answers", status, len(acknowledged))
	}
	s.ok("GET /healthz", "")
	s.expectOnce("a", acknowledged)
	s.kill()
	s = startServer(t)
	s.ok("GET /readyz", "")
	s.expectOnce("a", acknowledged)
}

func TestTheLoopFromExportToReloadLearnsANewItem(t *testing.T) {
	inTrainedFolder(t)
	t.Run("sqlite", func(t *testing.T) { goRoundTheLoop(t, "learners.db") })
	t.Run("postgres", func(t *testing.T) { goRoundTheLoop(t, storetest.Own(t).Fresh(t)) })
}

func goRoundTheLoop(t *testing.T, address string) {
	t.Setenv("CLDKT_GPU_STORE", address)
	succeed(t, os.RemoveAll("run"))
	stdoutOf(t, "train", "course.csv", "--out", "run", "--epochs", "1", "--device", "cpu")
	s := startServer(t, "--import", "course.csv")
	for learner := range traintest.Course.Learners {
		s.ok(fmt.Sprintf("POST /v1/learners/u%d/answers", learner),
			`{"answer_id":1,"item_id":"hard","skill_ids":["s0"],"timestamp":1650000000,"correct":false}`)
	}
	s.ok("POST /v1/learners/brief/answers", `{"answer_id":1,"item_id":"q5","timestamp":1650000000,"correct":true}`)
	const question = `{"questions":[{"item_id":"hard","timestamp":1660000000}]}`
	ask := func(learner string) served { return s.ok("POST /v1/learners/"+learner+"/predict", question) }
	before, fingerprint := ask("new"), s.ok("GET /v1/model", "").Fingerprint

	stdoutOf(t, "store", "export", "--out", "answers.csv")
	stdoutOf(t, "train", "answers.csv", "--out", "run", "--epochs", "2", "--device", "cpu", "--overwrite")
	succeed(t, s.Process.Signal(syscall.SIGHUP))
	logged := s.await(`msg=reloaded .*fingerprint=(\w+)`)[1]

	if after := ask("new"); len(before.UnknownItems) != 1 || len(after.UnknownItems) != 0 ||
		after.P[0] > before.P[0]-0.1 {
		t.Errorf("an item that all got wrong went from %+v to %+v", before, after)
	}
	if got := s.ok("GET /v1/model", "").Fingerprint; got == fingerprint || got != logged {
		t.Errorf("the fingerprint went from %s to %s, and the log has %s", fingerprint, got, logged)
	}
	m, err := live.Load("run")
	succeed(t, err)
	log, err := data.Read([]string{"answers.csv"}, data.Options{})
	succeed(t, err)
	if brief := log.Answer(int(log.Start[log.Find("brief")])); !slices.Equal(brief.Skills, []string{"s1"}) {
		t.Errorf("an answer that gave only its item was exported as %+v", brief)
	}
	traintest.Agree(t, "served", ask("u3").P,
		m.Replay(log, log.Find("u3")).Predict(live.Question{Item: "hard", Time: time.Unix(1660000000, 0)}))
}

func TestAServerIsShutUnlessToldOtherwise(t *testing.T) {
	inTrainedFolder(t)
	expectRefusal(t, "does not go with", "serve", "run", "--no-token", "--token", "x")
	open := startServer(t, "--no-token")
	open.ok("GET /v1/model", "")
	expectRefusal(t, "has no token", "store", "token")
	open.kill()

	s := startServer(t)
	token := s.token
	s.ok("DELETE /v1/learners/a", "")
	s.token = ""
	for _, line := range []string{"GET /v1/learners/a/answers", "DELETE /v1/learners/a"} {
		if status := s.send(line, "").status; status != http.StatusUnauthorized {
			t.Errorf("%s with no token gave %d", line, status)
		}
	}
	info, err := os.Stat("learners.db-token")
	succeed(t, err)
	if len(token) < 26 || info.Mode().Perm() != 0o600 || strings.Contains(fileText(t, s.log), token) {
		t.Errorf("the token %q has mode %v; the log:\n%s", token, info.Mode(), fileText(t, s.log))
	}
	s.kill()
	s = startServer(t)
	if s.token != token {
		t.Error("a restart changed the token")
	}
	s.kill()
	succeed(t, os.Chmod("learners.db-token", 0o644))
	expectRefusal(t, "open to every account", "serve", "run", "--listen", "127.0.0.1:0")
}

func TestAServerWhoseFileIsReplacedTakesNoAnswerAndSparesTheNewFile(t *testing.T) {
	inTrainedFolder(t)
	for name, replace := range map[string]func(){
		"moved over":  func() { succeed(t, os.Rename("copy.db", os.Getenv("CLDKT_GPU_STORE"))) },
		"copied over": func() { putFile(t, os.Getenv("CLDKT_GPU_STORE"), fileText(t, "copy.db")) },
	} {
		t.Setenv("CLDKT_GPU_STORE", name)
		s := startServer(t)
		s.answer("a", 1)
		stdoutOf(t, "store", "backup", "--out", "copy.db")
		s.answer("a", 2)
		replace()
		if written, ready := s.answer("a", 3).status, s.send("GET /readyz", "").status; written != 500 || ready != 503 {
			t.Errorf("%s: a write gave %d, and readiness %d", name, written, ready)
		}
		succeed(t, s.Process.Signal(syscall.SIGTERM))
		_ = s.Wait()
		if got := stdoutOf(t, "store", "check"); !strings.Contains(got, "sound: 1 answers") {
			t.Errorf("%s: %s", name, got)
		}
	}
}
