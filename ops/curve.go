package ops

// The columns of a Curve's first input, o. A weight for each change follows them.
const (
	CurveLow = iota
	CurveRise
	CurveStability
	// CurveIfRight starts three columns: what a right answer adds to each of those above.
	CurveIfRight
	CurveDecay = CurveIfRight + 3
	CurveShape = CurveDecay + 1
)

// The columns of a Curve's second input. The changes follow them.
const (
	CurveRight = iota
	CurveLogTime
	CurveGiven
)

// Curve is the logit of a forgetting curve at one time. Its first input o gives the curve's shape. Its
// second gives the last outcome y, the logarithm of the time t since, and any number of changes d:
//
//	low, rise, stability = o[0:3] + y softplus(o[3:6])
//	kept = (1 + t / exp(2 stability)) ^ -softplus(o[6])
//	m    = (1 - kept) sigmoid(low) + kept sigmoid(low + softplus(rise))
//	out  = log(m / (1 - m)) + softplus(o[7:]) . d
//
// So whatever o is, the result never falls with y or a change, and never grows with t.
type Curve struct{ parameterless }

// CurveFloor is added to m and to 1 - m, so that neither is ever zero.
const CurveFloor = 1e-12

// Curve records the logit. No gradient flows into what is given.
func (g *Graph) Curve(shape, given *Node) *Node {
	require(!given.NeedsGradient && given.Width >= CurveGiven && shape.Width-CurveShape == given.Width-CurveGiven,
		"no curve of widths %d and %d", shape.Width, given.Width)
	return g.record(Curve{}, 1, 0, shape, given)
}
