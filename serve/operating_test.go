package serve

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/serve/store"
	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
)

var asked = live.Question{Skills: []string{"s1"}, Item: "q6", Time: time.Unix(1700000000, 0)}

func TestAReloadLosesNoRequestAndABadFileChangesNothing(t *testing.T) {
	s, folder := fresh(t), t.TempDir()
	s.observe("a", 1, live.Answer{Question: asked})
	var want [2]float32
	for i := range want {
		l := must(live.New(defaultModel(t, i+1))).NewLearner()
		if err := l.Observe(live.Answer{Question: asked}); err != nil {
			t.Fatal(err)
		}
		want[i] = l.Predict(asked)[0]
	}
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range lesserIfShort(300, 50) {
				if p := s.predict("a", asked); len(p) != 1 ||
					min(math.Abs(float64(p[0]-want[0])), math.Abs(float64(p[0]-want[1]))) > 1e-5 {
					t.Errorf("got %v, want one of %v", p, want)
				}
			}
		})
	}
	file := folder + "/" + model.FileName
	for i := range 6 {
		if err := defaultModel(t, i%2+1).Save(file); err != nil {
			t.Fatal(err)
		}
		s.Reload(folder)
		traintest.Agree(t, "reloaded", s.predict("a", asked), want[i%2:][:1])
	}
	fingerprint := hex.EncodeToString(must(must(model.Load(file)).Fingerprint()))
	if err := os.Truncate(file, 1000); err != nil {
		t.Fatal(err)
	}
	s.Reload(folder)
	clients.Wait()
	traintest.Agree(t, "after a bad file", s.predict("a", asked), want[1:])
	if got := s.ok("GET /v1/model", "").Fingerprint; got != fingerprint ||
		s.metric(`reloads_total{result="failed"}`) != 1 ||
		!strings.Contains(s.logged.String(), `level=ERROR msg="cannot reload`) {
		t.Errorf("fingerprint %s, want %s; log:\n%s", got, fingerprint, s.logged)
	}
}

func TestMetricsCountWhatHappened(t *testing.T) {
	onBoth(t, func(t *testing.T, s *running) {
		var loss float64
		for i, item := range []string{"q6", "new", "q7"} {
			q := live.Question{Skills: asked.Skills, Item: item, Time: asked.Time.Add(time.Duration(i) * time.Hour)}
			p := float64(s.predict("a", q)[0])
			loss -= math.Log([]float64{p, 1 - p}[i%2])
			s.observe("a", i, live.Answer{Question: q, Correct: i%2 == 0})
		}
		// None of these can be scored without a replay: the state is behind, or the answer is late, or has no state.
		s.observe("a", 3, live.Answer{Question: live.Question{Item: "q6", Time: asked.Time.Add(9 * time.Hour)}})
		s.ok("GET /v1/learners/a/review", "")
		s.observe("a", 4, live.Answer{Question: asked})
		s.observe("b", 1, live.Answer{Question: asked})
		s.observe("b", 1, live.Answer{Question: asked})
		s.ok("GET /v1/learners/a/review", "")
		s.refused(http.StatusBadRequest, "", predictForA, "")
		for name, want := range map[string]float64{
			"log_loss_count": 3, "log_loss_sum": loss, "items_total": 10, "unknown_items_total": 2,
			"answers_stored_total": 6, "store_errors_total": 0,
			`cache_reads_total{result="miss"}`: 1, `cache_reads_total{result="hit"}`: 3,
			`cache_reads_total{result="rewind"}`: 1, "cached_learners": 1,
			`requests_total{route="POST /v1/learners/{user_id}/predict",status="200"}`:    3,
			`requests_total{route="POST /v1/learners/{user_id}/predict",status="400"}`:    1,
			`request_duration_seconds_count{route="POST /v1/learners/{user_id}/answers"}`: 7,
		} {
			if got := s.metric(name); !(math.Abs(got-want) < 1e-5) {
				t.Errorf("%s is %v, want %v", name, got, want)
			}
		}
	})
}

func TestAServerOutlivesItsDatabaseAndNamesNoLearner(t *testing.T) {
	database := storetest.Own(t)
	s := start(t, defaultModel(t, 1), database.Fresh(t), "")
	const pupil = "/v1/learners/pupil-17"
	s.observe("pupil-17", 1, live.Answer{Question: asked})
	s.ok("GET "+pupil+"/review", "")
	database.Crash()
	s.refused(http.StatusServiceUnavailable, "cannot be written", "GET /readyz", "")
	for _, line := range []string{"GET " + pupil + "/review", "POST " + pupil + "/answers", "DELETE " + pupil} {
		s.refused(http.StatusInternalServerError, "its log says why", line, `{"answer_id":2,"correct":1}`)
	}
	database.Start(t)
	time.Sleep(readinessLasts)
	s.ok("GET /readyz", "")
	if got := s.ok("GET "+pupil+"/review", "").Answers; got != 1 || s.metric("store_errors_total") != 4 {
		t.Errorf("%d answers and %v errors", got, s.metric("store_errors_total"))
	}
	s.ok("DELETE "+pupil, "")
	_, metrics := s.send("GET /metrics", "")
	if all := s.logged.String() + string(metrics); strings.Contains(all, "pupil") ||
		strings.Contains(all, storetest.Password) || strings.Count(all, "level=ERROR") != 4 {
		t.Errorf("log:\n%s", s.logged)
	}
}

// Each change goes to either of two servers where the store allows two, and is read from the other.
func TestAnyChangesGiveTheLearnerThatAFreshReplayGives(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, fresh func() string) {
		address, class := fresh(), traintest.Stranger
		servers := []*running{start(t, defaultModel(t, 1), address, "")}
		if strings.HasPrefix(address, "postgres") {
			servers = append(servers, start(t, defaultModel(t, 1), address, ""))
		}
		class.Answers = 1100
		log, rng := traintest.Read(t, class.CSV(), data.Answers), rand.New(rand.NewPCG(1, 0))
		must(servers[0].store.Import(t.Context(), log))
		type named struct {
			id int
			live.Answer
		}
		var history []named
		for row := range log.Len() {
			history = append(history, named{-1, log.Answer(row)})
		}
		for _, s := range servers {
			s.predict("u99", asked)
		}
		for id := range lesserIfShort(24, 3) {
			writer, back := servers[rng.IntN(len(servers))], 1+rng.IntN(1<<rng.IntN(11))
			if at := slices.IndexFunc(history, func(a named) bool { return a.id >= 0 }); id%3 == 2 {
				writer.ok(fmt.Sprint("DELETE /v1/learners/u99/answers/", history[at].id), "")
				history, back = slices.Delete(history, at, at+1), len(history)-at
			} else {
				late := named{id, history[len(history)-back].Answer}
				late.Item, late.Correct = fmt.Sprint("late", id), rng.IntN(2) == 0
				writer.observe("u99", id, late.Answer)
				history = append(history, late)
				slices.SortStableFunc(history, func(a, b named) int { return a.Time.Compare(b.Time) })
			}
			want, answers := writer.model().NewLearner(), make([]live.Answer, len(history))
			for i := range history {
				answers[i] = history[i].Answer
			}
			if err := want.Observe(answers...); err != nil {
				t.Fatal(err)
			}
			for _, s := range servers {
				before := s.metric("answers_replayed_total")
				traintest.Agree(t, "served", s.predict("u99", asked), want.Predict(asked))
				if replayed := s.metric("answers_replayed_total") - before; replayed > float64(2*back+snapshotEvery) {
					t.Errorf("a change %d answers back replayed %v", back, replayed)
				}
			}
		}
	})
}

func TestSnapshotsAreFewAndOneIsAlwaysNear(t *testing.T) {
	var kept []int
	for total := 1; total <= lesserIfShort(store.MaxHistory, 5000); total++ {
		kept = slices.DeleteFunc(kept, func(at int) bool { return !worthKeeping(at, total) })
		if worthKeeping(total, total) {
			kept = append(kept, total)
		}
		previous := 0
		for _, at := range kept {
			if back := total - at; total-previous > 2*back+snapshotEvery || len(kept) > 20 {
				t.Fatalf("%d answers have snapshots at %v", total, kept)
			}
			previous = at
		}
	}
}
