package report

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

func comparisonPage(t testing.TB) string {
	t.Helper()
	nan, path := metrics.Figure(math.NaN()), filepath.Join(t.TempDir(), "comparison.html")
	p, outcomes := []float32{0.1, 0.4, 0.35, 0.8}, []data.Outcome{0, 0, 1, 1}
	test := &metrics.Evaluation{Metrics: metrics.Measure(p, outcomes), Calibration: metrics.Calibration(p, outcomes),
		ROC: metrics.ROCOf(p, outcomes)}
	err := WriteComparison(path, Comparison{Source: "<b>log</b>", Data: data.Summary{Protocol: data.Paper},
		Split: "fold 1",
		Table: Table{[]string{"Model", "AUC"}, [][]string{{"<b>first</b>", "0.75"}}}, Notes: []string{"<b>note</b>"},
		Runs: []Run{
			{
				"<b>first</b>", model.Record{
					BestEpoch: 2, Test: test, Curve: []model.Epoch{{Epoch: 1, ValidAUC: 0.7, ValidLoss: 0.6},
						{Epoch: 2, ValidAUC: 0.72, ValidLoss: 0.5}},
				},
			},
			{"undefined", model.Record{BestEpoch: 1, Curve: []model.Epoch{{Epoch: 1, ValidAUC: nan, ValidLoss: 0.6}}}},
			{Name: "never trained"},
		}})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestComparisonOverlaysEveryRun(t *testing.T) {
	page, err := os.ReadFile(comparisonPage(t))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"<svg": 4, ">undefined</text>": 2, "first&lt;/b&gt;, AUC 0.7500": 1,
		"learners, fold 1": 2, "answers, fold 1": 2, ">protocol paper": 4, "<b>": 0, "NaN": 0} {
		if got := strings.Count(string(page), text); got != want {
			t.Errorf("the page has %q %d times, want %d", text, got, want)
		}
	}
}
