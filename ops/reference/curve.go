package reference

import (
	G "gorgonia.org/gorgonia"

	"cldkt-gpu/ops"
)

var logarithm = unary(G.Log)

func (p *pass) curve(o, given *matrix) *matrix {
	column := func(m *matrix, c int) *matrix { return p.colRange(m, c, 1) }
	plus := func(a, b *matrix) *matrix { return p.apply(sum, a, b) }
	times := func(a, b *matrix) *matrix { return p.apply(product, a, b) }
	positive := func(x *matrix) *matrix { return p.apply(softplus, x) }
	afterAnswer := func(c int) *matrix {
		return plus(column(o, c), times(column(given, ops.CurveRight), positive(column(o, ops.CurveIfRight+c))))
	}
	low := afterAnswer(ops.CurveLow)
	high := plus(low, positive(afterAnswer(ops.CurveRise)))
	age := positive(plus(column(given, ops.CurveLogTime), p.scaled(afterAnswer(ops.CurveStability), -2)))
	kept := p.apply(exponential, p.scaled(times(positive(column(o, ops.CurveDecay)), age), -1))
	lost := plus(uniform(o.rows, 1, 1), p.scaled(kept, -1))
	// With the sign -1 this is the logarithm of 1 - m, which subtracting would round away.
	logChance := func(sign float64) *matrix {
		side := func(x *matrix) *matrix { return p.apply(smoothActivations[ops.Sigmoid], p.scaled(x, sign)) }
		return p.apply(logarithm, plus(plus(times(lost, side(low)), times(kept, side(high))),
			uniform(o.rows, 1, ops.CurveFloor)))
	}
	logit := plus(logChance(1), p.scaled(logChance(-1), -1))
	for c := range given.cols - ops.CurveGiven {
		logit = plus(logit, times(positive(column(o, ops.CurveShape+c)), column(given, ops.CurveGiven+c)))
	}
	return logit
}
