package serve

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
)

// usualLearners each have 100 answers in the store, and take turns at the requests.
const usualLearners = 2000

// stocked is a server whose store holds the usual learners, and as many more as make it so many times the size.
func stocked(b *testing.B, address string, times int) *running {
	s, class := start(b, defaultModel(b, 1), address, ""), traintest.Course
	class.Learners, class.Answers = times*usualLearners, 100
	name := func(kind string, n int) string { return strings.TrimPrefix(kind, "u") + fmt.Sprint(n) }
	must(s.store.Import(b.Context(), traintest.Read(b, sim.Style{Name: name}.CSV(class), data.Answers)))
	for learner := range usualLearners { // a first request replays the history
		s.ok(fmt.Sprintf("GET /v1/learners/%d/review", times*learner), "")
	}
	return s
}

// load shares b.N requests among clients that run in this process, on the server's own cores.
func load(b *testing.B, clients int, request func(i int)) {
	latencies := make([]time.Duration, b.N)
	var next atomic.Int64
	var group sync.WaitGroup
	b.ResetTimer()
	for range clients {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < b.N; i = int(next.Add(1)) - 1 {
				started := time.Now()
				request(i)
				latencies[i] = time.Since(started)
			}
		})
	}
	group.Wait()
	b.StopTimer()
	slices.Sort(latencies)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
	b.ReportMetric(latencies[b.N*99/100].Seconds()*1000, "p99-ms")
}

func BenchmarkService(b *testing.B) {
	storetest.OnBoth(b, func(b *testing.B, address func() string) {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("x%d", times), func(b *testing.B) {
				benchmarkRoutes(b, stocked(b, address(), times), times)
			})
		}
	})
}

func BenchmarkPooled(b *testing.B) {
	benchmarkRoutes(b, stocked(b, storetest.Shared(b).Pooled(b)(), 1), 1)
}

func benchmarkRoutes(b *testing.B, s *running, times int) {
	var ids atomic.Int64
	learner := func(i int) string { return fmt.Sprint("/v1/learners/", i%usualLearners*times) }
	predict := func(i int) {
		s.ok("POST "+learner(i)+"/predict", `{"questions":[{"skill_ids":["s1"],"item_id":"q6"}]}`)
	}
	write := func(i int) {
		s.ok("POST "+learner(i)+"/answers",
			fmt.Sprintf(`{"answer_id":%d,"skill_ids":["s1"],"item_id":"q6","correct":true}`, ids.Add(1)))
	}
	b.Run("predict", func(b *testing.B) { load(b, 8, predict) })
	b.Run("write-then-predict", func(b *testing.B) { load(b, 32, func(i int) { write(i); predict(i) }) })
	for _, clients := range []int{32, 8, 1} {
		b.Run(fmt.Sprint("write-", clients), func(b *testing.B) { load(b, clients, write) })
	}
	b.Run("erase", func(b *testing.B) {
		load(b, 1, func(int) { s.ok("DELETE "+learner(int(ids.Add(1))), "") })
	})
}

func BenchmarkLongHistory(b *testing.B) {
	storetest.OnBoth(b, func(b *testing.B, address func() string) {
		s, class := start(b, defaultModel(b, 1), address(), ""), traintest.Stranger
		class.Answers = 100_000
		log := traintest.Read(b, sim.Style{Time: func(seconds int64) string {
			return fmt.Sprint(1_599_000_000 + seconds/100)
		}}.CSV(class), data.Answers)
		must(s.store.Import(b.Context(), log))
		s.ok("GET /v1/learners/u99/review", "")
		ids := 0
		for _, back := range []int{10, 1000, log.Len()} {
			b.Run(fmt.Sprint("late-by-", back), func(b *testing.B) {
				before := s.metric("answers_replayed_total")
				for b.Loop() {
					ids++
					s.observe("u99", ids, log.Answer(log.Len()-back))
					s.ok("GET /v1/learners/u99/review", "")
				}
				b.ReportMetric((s.metric("answers_replayed_total")-before)/float64(b.N), "replayed")
			})
		}
		// A write costs the same however many share its time.
		for _, round := range []string{"first", "next"} {
			b.Run("one-timestamp-"+round, func(b *testing.B) {
				for b.Loop() {
					ids++
					s.ok("POST /v1/learners/tied/answers",
						fmt.Sprintf(`{"item_id":%d,"timestamp":1600000000,"correct":true}`, ids))
				}
			})
		}
	})
}
