package data

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"
)

var benchRows = flag.Int("rows", 2_000_000, "rows in BenchmarkRead's files")

// BenchmarkRead reads a plain CSV file with 100 answers a learner, 20,000 items and 200 skills.
// B/row is everything allocated, so it bounds the peak.
func BenchmarkRead(b *testing.B) {
	unix := func(t int64) string { return strconv.FormatInt(t, 10) }
	iso := func(t int64) string { return time.Unix(t, 0).UTC().Format(time.DateTime) }
	for _, c := range []struct {
		name, idPrefix string
		interleaved    bool
		spell          func(int64) string
	}{{"by-learner", "", false, unix}, {"by-time", "", true, unix}, {"text-ids-and-dates", "id-", false, iso}} {
		b.Run(c.name, func(b *testing.B) {
			path := writeLog(b, c.idPrefix, c.interleaved, c.spell)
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

func writeLog(b *testing.B, idPrefix string, interleaved bool, spell func(int64) string) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "log.csv"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	fmt.Fprint(w, cleanHeader)
	for row := range *benchRows {
		user, item := row/100, random.IntN(20_000)
		if interleaved {
			user = random.IntN(*benchRows/100 + 1)
		}
		fmt.Fprintf(w, "%s%d,%s%d,%s%d,%s,%d\n", idPrefix, user, idPrefix, item, idPrefix, item%200,
			spell(1_600_000_000+int64(row)), random.IntN(2))
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
