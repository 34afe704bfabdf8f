package ops

// OneHot sorts each of some columns of Inputs.Features, starting at From, into Bins bins, and sets
// their one-hot codes side by side.
type OneHot struct {
	parameterless
	From, Bins int
	Step       int // the width of a bin, in units of FeatureUnit
}

// Bin is where a feature falls. The first and the last bin have no outer edge.
func (o OneHot) Bin(feature int16) int { return min(max(int(feature)/o.Step, 0), o.Bins-1) }

// OneHot records the codes of so many features.
func (g *Graph) OneHot(op OneHot, features int) *Node {
	require(op.From >= 0 && op.Bins > 0 && op.Step > 0 && features > 0, "no codes for %d features by %+v", features, op)
	return g.record(op, features*op.Bins, 0)
}
