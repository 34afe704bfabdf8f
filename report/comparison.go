package report

import (
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
)

// Comparison is several models trained on one log.
type Comparison struct {
	// Source names the log, and Data describes it.
	Source string
	Data   data.Summary
	// Verdict is the sentence that the page opens with.
	Verdict string
	Table   Table
	// Notes are paragraphs under the table.
	Notes []string
	// Runs holds one run of each model, all on the same split. Split names that, such as "fold 1".
	Runs  []Run
	Split string
}

// WriteComparison writes a page with the table, and the runs' training, ROC and calibration curves overlaid.
func WriteComparison(path string, c Comparison) error {
	protocol, split := c.Data.ProtocolLabel(), ""
	if c.Split != "" {
		split = ", " + c.Split
	}
	trained := slices.DeleteFunc(slices.Clone(c.Runs), func(r Run) bool { return len(r.Curve) == 0 })
	text, err := execute("comparison.html", struct {
		Comparison
		Training, Tests []*figure
	}{c, trainingFigures(trained, "Validation learners"+split, protocol),
		testFigures(testsOf(c.Runs), "Test answers"+split, protocol)})
	if err != nil {
		return err
	}
	return atomicfile.Write(path, text)
}
