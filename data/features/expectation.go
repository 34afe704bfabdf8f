package features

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

func (m *Expectation) logit(row []int16) float64 {
	logit := m.Bias
	for i, t := range terms {
		logit += m.Weights[i] * unit * float64(row[t.column])
	}
	return logit
}

// Expect sets a row's Expected column.
func (m *Expectation) Expect(row []int16) { row[Expected] = fixed(m.logit(row)) }

// FitExpectation maximises the likelihood of the outcomes by Newton steps, each solved within the signs by
// coordinate descent.
func FitExpectation(rows [][]int16, right []bool) Expectation {
	const steps, sweeps, ridge, bias = 4, 500, 1, len(terms)
	var weights [bias + 1]float64
	for range steps {
		curvature, target := normalEquations(Expectation{weights[bias], weights[:bias]}, rows, right)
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

// normalEquations fills only the lower triangle of the curvature.
func normalEquations(m Expectation, rows [][]int16, right []bool) (curvature [len(terms) + 1]coefficients, target coefficients) {
	x := coefficients{len(terms): 1}
	for r, row := range rows {
		for i, t := range terms {
			x[i] = unit * float64(row[t.column])
		}
		var answer Tally
		logit := m.logit(row)
		answer.Observe(logit, logit, right[r])
		for i, xi := range x {
			target[i] += xi * float64(answer[sum])
			for j, weighted := 0, xi*float64(answer[weight]); j <= i; j++ {
				curvature[i][j] += weighted * x[j]
			}
		}
	}
	return curvature, target
}
