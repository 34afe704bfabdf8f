package cpu

import (
	"math"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// curve works in float64 from the outcome and the time on, so that rounding cannot undo the order that
// ops.Curve promises.
type curve struct {
	site
	// positives holds the softplus of each column of the shape.
	positives simd.Mat
	// slopes holds the derivatives of those, and then of each row's result, by each column of the shape.
	slopes simd.Mat
}

func newCurve(at site) curve {
	rows, shape := at.plan.passRows, at.node.In[0].Width
	return curve{at, matrix(rows, shape), matrix(rows, shape)}
}

// softplus also returns its derivative, which is the sigmoid.
func softplus(x float64) (y, slope float64) {
	small := math.Exp(-math.Abs(x))
	slope = 1 / (1 + small)
	if x < 0 {
		slope *= small
	}
	return max(x, 0) + math.Log1p(small), slope
}

// sigmoids returns sigmoid(x) and 1 less that.
func sigmoids(x float64) (p, rest float64) {
	small := math.Exp(-math.Abs(x))
	p, rest = 1/(1+small), small/(1+small)
	if x < 0 {
		return rest, p
	}
	return p, rest
}

func (k curve) forward() {
	shape, given := k.node.In[0].Width, k.node.In[1].Width
	k.Softplus(1, k.pass.rows*shape, k.positives, k.slopes, k.in(0))
	for row := range k.pass.rows {
		o, g := k.in(0).Row(row, shape), k.in(1).Row(row, given)
		positives, slopes := k.positives.Row(row, shape), k.slopes.Row(row, shape)
		logit := curveAt(o, positives, float64(g[ops.CurveRight]), float64(g[ops.CurveLogTime]), slopes)
		for i, change := range g[ops.CurveGiven:] {
			logit += float64(positives[ops.CurveShape+i]) * float64(change)
			slopes[ops.CurveShape+i] *= change
		}
		k.out.Data[row] = float32(logit)
	}
}

func curveAt(o, positives []float32, right, logTime float64, slopes []float32) (logit float64) {
	var x, gainSlopes [ops.CurveIfRight]float64
	for i := range x {
		x[i] = float64(o[i]) + right*float64(positives[ops.CurveIfRight+i])
		gainSlopes[i] = right * float64(slopes[ops.CurveIfRight+i])
	}
	rise, riseSlope := softplus(x[ops.CurveRise])
	decay, decaySlope := float64(positives[ops.CurveDecay]), float64(slopes[ops.CurveDecay])
	age, ageSlope := softplus(logTime - 2*x[ops.CurveStability])
	low, notLow := sigmoids(x[ops.CurveLow])
	high, notHigh := sigmoids(x[ops.CurveLow] + rise)
	kept := math.Exp(-decay * age)
	m, notM := low+kept*(high-low)+ops.CurveFloor, notLow+kept*(notHigh-notLow)+ops.CurveFloor

	byM := 1/m + 1/notM
	byHigh, byExponent := byM*kept*high*notHigh, -byM*(high-low)*kept
	for i, slope := range [...]float64{byHigh + byM*(1-kept)*low*notLow, byHigh * riseSlope,
		-2 * byExponent * decay * ageSlope} {
		slopes[i], slopes[ops.CurveIfRight+i] = float32(slope), float32(slope*gainSlopes[i])
	}
	slopes[ops.CurveDecay] = float32(byExponent * age * decaySlope)
	return math.Log(m / notM)
}

func (k curve) backward() {
	dShape, _ := k.dIn(0)
	k.ScaleAdd(k.pass.rows, k.node.In[0].Width, dShape, k.slopes, k.dOut)
}
