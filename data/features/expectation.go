package features

import (
	"gonum.org/v1/gonum/floats"

	"cldkt-gpu/internal/bulk"
)

// Expectation is a logistic model over the features, which a network starts from and corrects. Its weights
// have fixed signs, so that the little data of a small log cannot turn one round.
type Expectation struct {
	Bias    float64
	Weights []float64 // by term
}

// term is one column of the model.
type term struct {
	column int
	sign   float64 // of its weight; 0 for a free one, which describes the item and not the learner
	least  float64 // of the weight's size
}

var terms = [...]term{
	{PriorSkill, 1, 0},
	// The floor keeps each answer's effect above zero even where the data shows none.
	{SkillAbility, 1, 0.1}, {SkillRights, 1, 0}, {SkillWrongs, -1, 0}, {SkillFast, 1, 0}, {SkillSlow, 1, 0},
	{OverallAbility, 1, 0}, {OverallRights, 1, 0}, {OverallWrongs, -1, 0}, {OverallFast, 1, 0}, {OverallSlow, 1, 0},
	{SkillIdle, -1, 0}, {SkillSolved, 1, 0},
	{PriorItem, 0, 0}, {PriorContext, 0, 0},
}

// Valid reports whether the model has a weight for every term.
func (m *Expectation) Valid() bool { return len(m.Weights) == len(terms) }

// Expect sets a row's Expected column.
func (m *Expectation) Expect(row []int16) {
	sum := 0.0
	for i, weight := range m.Weights[:len(terms)] {
		sum += weight * float64(row[terms[i].column])
	}
	row[Expected] = fixed(m.Bias + unit*sum)
}

// Sample gathers the answers that an Expectation is fitted on.
type Sample struct {
	blocks []sampleBlock
	added  int
}

// NewSample has room for so many answers.
func NewSample(answers int) *Sample {
	return &Sample{blocks: bulk.Make[sampleBlock]((answers + sampleRows - 1) / sampleRows)}
}

// sampleBlock holds each term's values together, so that sums over answers are products of vectors.
type sampleBlock struct {
	rows  int
	terms [len(terms)][sampleRows]int16
	right [sampleRows]bool
}

const sampleRows, roughBlocks = 256, 64

// Add takes in an answer's features and its outcome.
func (s *Sample) Add(row []int16, right bool) {
	b := &s.blocks[s.added/sampleRows]
	s.added++
	for i := range terms {
		b.terms[i][b.rows] = row[terms[i].column]
	}
	b.right[b.rows] = right
	b.rows++
}

// Fit maximises the likelihood of the outcomes by Newton steps, each solved within the signs by
// coordinate descent.
func (s *Sample) Fit() Expectation {
	const steps, sweeps, ridge, bias = 4, 500, 1, len(terms)
	var weights [bias + 1]float64
	for step := range steps {
		// The early steps only have to come near, which a few of a large sample's blocks do as well.
		every := max(len(s.blocks)/roughBlocks, 1)
		if step == steps-1 {
			every = 1
		}
		curvature, target := s.normalEquations(weights, every)
		for range sweeps {
			for i := range weights {
				slope := target[i] - ridge*weights[i]
				for j, other := range weights {
					slope -= curvature[max(i, j)][min(i, j)] * other
				}
				weights[i] += slope / (curvature[i][i] + ridge)
				if i < bias && terms[i].sign != 0 {
					weights[i] = terms[i].sign * max(terms[i].sign*weights[i], terms[i].least)
				}
			}
		}
	}
	return Expectation{weights[bias], weights[:bias]}
}

type coefficients = [len(terms) + 1]float64 // the bias is last

type curvatures = [len(terms) + 1]coefficients

// normalEquations takes one block in every so many, and fills only the lower triangle of the curvature.
func (s *Sample) normalEquations(weights coefficients, every int) (curvature curvatures, target coefficients) {
	var x [len(terms) + 1][sampleRows]float64
	var logits, sums, sharpness, weighted [sampleRows]float64
	floats.AddConst(1, x[len(terms)][:])
	for block := 0; block < len(s.blocks); block += every {
		b := &s.blocks[block]
		for i := range b.terms {
			for r, value := range &b.terms[i] {
				x[i][r] = unit * float64(value)
			}
		}
		clear(logits[:])
		for i, weight := range weights {
			floats.AddScaled(logits[:], weight, x[i][:])
		}
		for r, logit := range logits[:b.rows] {
			var answer Tally
			answer.Observe(logit, logit, b.right[r])
			sums[r], sharpness[r] = float64(answer[sum]), float64(answer[weight])
		}
		for i := range x {
			target[i] += floats.Dot(x[i][:b.rows], sums[:b.rows])
			floats.MulTo(weighted[:], x[i][:], sharpness[:])
			for j := range i + 1 {
				curvature[i][j] += floats.Dot(weighted[:b.rows], x[j][:b.rows])
			}
		}
	}
	return curvature, target
}
