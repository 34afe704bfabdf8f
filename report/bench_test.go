package report

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

// eachLog runs a benchmark on the demo, on public data sets if they are at hand, and at the limits.
func eachLog(b *testing.B, run func(*testing.B, Report)) {
	public := func(name string) func(testing.TB) *data.Log {
		return func(b testing.TB) *data.Log {
			path := filepath.Join("..", "..", "shared", "data", "benchmarks", name+".csv.gz")
			if _, err := os.Stat(path); err != nil {
				b.Skip("there is no ", path)
			}
			return must(data.Read([]string{path}, data.Options{}))(b)
		}
	}
	for name, log := range map[string]func(testing.TB) *data.Log{
		"demo":       func(b testing.TB) *data.Log { return must(data.Demo(data.Options{}))(b) },
		"dbe_kt22":   public("dbe_kt22"),
		"assist2009": public("assist2009"),
		"limit":      shape{learners: 20_000, skills: 50, answers: 500, timed: true}.log,
	} {
		b.Run(name, func(b *testing.B) { run(b, trainedReport(b, model.Default, log(b))) })
	}
}

func BenchmarkWrite(b *testing.B) {
	eachLog(b, func(b *testing.B, r Report) {
		for kind, limits := range map[string]Limits{"brief": Brief, "thorough": Thorough} {
			b.Run(kind, func(b *testing.B) {
				r.Limits = limits
				for b.Loop() {
					_, page := written(b, r)
					b.ReportMetric(float64(len(page))/1e6, "MB")
				}
			})
		}
	})
}

// BenchmarkOpen times a page from its address to the first frame with the class on it.
func BenchmarkOpen(b *testing.B) {
	eachLog(b, func(b *testing.B, r Report) {
		path, _ := written(b, r)
		browser := openBrowser(b)
		for b.Loop() {
			browser.do(chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+path))
			browser.expectView("The class")
			evaluate[float64](browser, "new Promise(requestAnimationFrame)")
		}
	})
}
