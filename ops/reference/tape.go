package reference

import (
	"cmp"
	"slices"
)

// matrix is a row-major value and the loss's gradient with respect to it.
type matrix struct {
	rows, cols int
	data, grad []float64
}

func zeros(rows, cols int) *matrix {
	return &matrix{rows: rows, cols: cols, data: make([]float64, rows*cols), grad: make([]float64, rows*cols)}
}

// constant returns a matrix whose gradient goes nowhere.
func constant(rows, cols int, at func(r, c int) float64) *matrix {
	m := zeros(rows, cols)
	for i := range m.data {
		m.data[i] = at(i/cols, i%cols)
	}
	return m
}

func uniform(rows, cols int, value float64) *matrix {
	return constant(rows, cols, func(int, int) float64 { return value })
}

func indicator(rows, cols int, holds func(r, c int) bool) *matrix {
	return constant(rows, cols, func(r, c int) float64 {
		if holds(r, c) {
			return 1
		}
		return 0
	})
}

func (m *matrix) row(r int) []float64 { return m.data[r*m.cols:][:m.cols] }

// tape applies the chain rule across formulas and rearrangements. It keeps the first error, so
// that operations read as equations.
type tape struct {
	programs programs
	steps    []func() // each adds one result's gradient to its sources'
	err      error
}

func (t *tape) backward() error {
	for _, step := range slices.Backward(t.steps) {
		step()
	}
	return t.err
}

// apply evaluates a formula. The result has the shape of the formula's first argument unless the
// formula says otherwise.
func (t *tape) apply(f *formula, in ...*matrix) *matrix {
	out := zeros(f.shape(in))
	values, err := t.programs.run(f, in, nil)
	t.err = cmp.Or(t.err, err)
	if err != nil {
		return out
	}
	copy(out.data, values[0])
	t.steps = append(t.steps, func() {
		gradients, err := t.programs.run(f, in, out)
		t.err = cmp.Or(t.err, err)
		for i, gradient := range gradients {
			for j, g := range gradient {
				in[i].grad[j] += g
			}
		}
	})
	return out
}

// arrange builds a matrix whose every element is a copy of the one that source names.
func (t *tape) arrange(rows, cols int, source func(r, c int) (m *matrix, row, col int)) *matrix {
	out := constant(rows, cols, func(r, c int) float64 {
		m, row, col := source(r, c)
		return m.row(row)[col]
	})
	t.steps = append(t.steps, func() {
		for i, g := range out.grad {
			m, row, col := source(i/cols, i%cols)
			m.grad[row*m.cols+col] += g
		}
	})
	return out
}

func (t *tape) rowRange(m *matrix, first, count int) *matrix {
	return t.arrange(count, m.cols, func(r, c int) (*matrix, int, int) { return m, first + r, c })
}

func (t *tape) colRange(m *matrix, first, count int) *matrix {
	return t.arrange(m.rows, count, func(r, c int) (*matrix, int, int) { return m, r, first + c })
}

func (t *tape) transpose(m *matrix) *matrix {
	return t.arrange(m.cols, m.rows, func(r, c int) (*matrix, int, int) { return m, c, r })
}

// broadcast repeats a single row or column.
func (t *tape) broadcast(m *matrix, rows, cols int) *matrix {
	return t.arrange(rows, cols, func(r, c int) (*matrix, int, int) { return m, r % m.rows, c % m.cols })
}

// stack sets matrices one below another.
func (t *tape) stack(parts ...*matrix) *matrix {
	var owners []*matrix
	var rows []int
	for _, part := range parts {
		for r := range part.rows {
			owners = append(owners, part)
			rows = append(rows, r)
		}
	}
	return t.arrange(len(rows), parts[0].cols, func(r, c int) (*matrix, int, int) { return owners[r], rows[r], c })
}

// join sets matrices side by side.
func (t *tape) join(parts ...*matrix) *matrix {
	var turned []*matrix
	for _, part := range parts {
		turned = append(turned, t.transpose(part))
	}
	return t.transpose(t.stack(turned...))
}
