package features

import "math"

// unit is the value of 1 in the fixed-point result.
const unit = 1.0 / 2048

// logScale brings the logarithm of a count or gap near the range of the other features.
const logScale = 0.25

func fixed(x float64) int16 {
	const limit = 15
	switch {
	case x > limit:
		x = limit
	case x < -limit:
		x = -limit
	}
	return int16(math.RoundToEven(x / unit))
}

// oneIf compiles to no branch. Outcomes are hard to foresee, for a processor too.
func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

var smallLogs = func() (logs [2048]float64) {
	for n := range logs {
		logs[n] = math.Log(float64(n + 1))
	}
	return logs
}()

func log1p(n int32) float64 {
	if int(n) < len(smallLogs) {
		return smallLogs[n]
	}
	return math.Log(float64(n + 1))
}

// The sigmoid is tabled at so many points to a logit, and as far as this on either side of zero.
const sigmoidPoints, sigmoidReach = 128, 8

var sigmoids = func() (table [2*sigmoidReach*sigmoidPoints + 1]struct{ logit, p float64 }) {
	for i := range table {
		table[i].logit = float64(i)/sigmoidPoints - sigmoidReach
		table[i].p = 1 / (1 + math.Exp(-table[i].logit))
	}
	return table
}()

// sigmoid is the Taylor series from the nearest point of a table, which is right to 1e-14. Each answer waits on
// several, and math.Exp is slower.
func sigmoid(logit float64) float64 {
	if !(logit*logit <= sigmoidReach*sigmoidReach) {
		return 1 / (1 + math.Exp(-logit))
	}
	nearest := &sigmoids[int(logit*sigmoidPoints+(sigmoidReach*sigmoidPoints+0.5))]
	p, d := nearest.p, logit-nearest.logit
	slope, lean := p*(1-p), 0.5-p
	third, fourth := 1.0/6-slope, lean*(1.0/12-slope)
	return p + slope*d*((1+d*lean)+d*d*(third+d*fourth))
}
