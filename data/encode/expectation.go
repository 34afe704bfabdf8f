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
	var rows [][]int16
	var right []bool
	sample := f.sample()
	for row := 0; row < len(sample.Outcomes); row += 1 + len(sample.Outcomes)/expectationAnswers {
		rows, right = append(rows, sample.Features[row*sample.FeatureWidth:]), append(right, sample.Outcomes[row] == data.Right)
	}
	x.Expectation = features.FitExpectation(rows, right)
}

func (x *expectation) finish(row []int16) { x.Expect(row) }

func (x *expectation) stored() tensorfile.Contents {
	return tensorfile.Contents{Records: map[string]any{"mastery": x}}
}

func (x *expectation) suits(*Pipeline) bool { return x.Valid() }
