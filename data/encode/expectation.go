package encode

import (
	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/tensorfile"
)

// Expectation fills the last feature with the logit of a logistic model over the others.
var Expectation = StageKind{"expectation", features.All, func(*Pipeline) Stage { return &expectation{} }}

// expectationAnswers is about how many answers its few weights are fitted on.
const expectationAnswers = 100_000

type expectation struct{ features.Expectation }

func (x *expectation) fit(f *fitting) {
	rows, described := f.sample(), f.pipeline.newRow()
	every := 1 + len(rows.Outcomes)/expectationAnswers
	sample := features.NewSample(len(rows.Outcomes)/every + 1)
	for row := 0; row < len(rows.Outcomes); row += every {
		rows.load(row, described)
		sample.Add(described, rows.Outcomes[row] == data.Right)
	}
	x.Expectation = sample.Fit()
}

func (x *expectation) finish(row []int16) { x.Expect(row) }

func (x *expectation) stored() tensorfile.Contents {
	return tensorfile.Contents{Records: map[string]any{"mastery": x}}
}

func (x *expectation) suits(*Pipeline) bool { return x.Valid() }
