package data

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
)

var benchRows = flag.Int("rows", 2_000_000, "rows in BenchmarkRead's files")

// BenchmarkRead reads a plain CSV file with 100 answers a learner, 20,000 items and 200 skills.
// B/row is everything allocated, so it bounds the peak.
func BenchmarkRead(b *testing.B) {
	iso := func(t int64) string { return time.Unix(t, 0).UTC().Format(time.DateTime) }
	for _, c := range []struct {
		name   string
		style  sim.Style
		byTime bool
	}{{"by-learner", sim.Style{Name: sim.Numbers}, false}, {"by-time", sim.Style{Name: sim.Numbers}, true},
		{"text-ids-and-dates", sim.Style{Time: iso}, false}} {
		b.Run(c.name, func(b *testing.B) {
			path := writeLog(b, c.style, c.byTime)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for b.Loop() {
				if l, err := Read([]string{path}, Options{}); err != nil || l.Len() != *benchRows {
					b.Fatal("not every row was read:", err)
				}
			}
			runtime.ReadMemStats(&after)
			rows := float64(b.N) * float64(*benchRows)
			b.ReportMetric(rows/b.Elapsed().Seconds(), "rows/s")
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/rows, "B/row")
		})
	}
}

func writeLog(b *testing.B, style sim.Style, byTime bool) string {
	var answers []sim.Answer
	for a := range (sim.Class{Learners: *benchRows / 100, Answers: 100, Skills: 200, Items: 20_000}).All() {
		a.Skills = slices.Clone(a.Skills)
		answers = append(answers, a)
	}
	if byTime {
		slices.SortFunc(answers, func(a, b sim.Answer) int { return cmp.Compare(a.Time, b.Time) })
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "log.csv"))
	if err != nil || style.Write(file, slices.Values(answers)) != nil || file.Close() != nil {
		b.Fatal("cannot write the log")
	}
	return file.Name()
}
