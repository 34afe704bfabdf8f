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
	"cldkt-gpu/train/traintest"
)

const benchLearners = 2000

// load shares b.N requests among clients that run in this process, on the server's own cores.
func load(b *testing.B, clients int, request func(s *running, learner string, i int)) {
	s, class := fresh(b), traintest.Course
	class.Learners, class.Answers = benchLearners, 100
	name := func(kind string, n int) string { return strings.TrimPrefix(kind, "u") + fmt.Sprint(n) }
	must(s.store.Import(b.Context(), traintest.Read(b, sim.Style{Name: name}.CSV(class), data.Answers)))
	for learner := range benchLearners { // a first request replays the history
		s.ok(fmt.Sprintf("GET /v1/learners/%d/review", learner), "")
	}
	latencies := make([]time.Duration, b.N)
	var next atomic.Int64
	var group sync.WaitGroup
	b.ResetTimer()
	for range clients {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < b.N; i = int(next.Add(1)) - 1 {
				started := time.Now()
				request(s, "/v1/learners/"+fmt.Sprint(i%benchLearners), i)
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

func BenchmarkPredict(b *testing.B) {
	load(b, 8, func(s *running, learner string, _ int) {
		s.ok("POST "+learner+"/predict", `{"questions":[{"skill_ids":["s1"],"item_id":"q6"}]}`)
	})
}

func BenchmarkWrite(b *testing.B) {
	for _, clients := range []int{1, 8, 32} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
			load(b, clients, func(s *running, learner string, i int) {
				s.ok("POST "+learner+"/answers", fmt.Sprintf(`{"answer_id":%d,"skill_ids":["s1"],"item_id":"q6","correct":true}`, i))
			})
		})
	}
}
