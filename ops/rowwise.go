package ops

import "math"

type parameterless struct{}

// Params implements Op.
func (parameterless) Params() []*Param { return nil }

// Softmax turns each row into weights that sum to one.
type Softmax struct{ parameterless }

// Softmax records a softmax over each row.
func (g *Graph) Softmax(x *Node) *Node { return g.record(Softmax{}, x.Width, 0, x) }

// Add is the sum of two matrices of one width.
type Add struct{ parameterless }

// Add records a + b.
func (g *Graph) Add(a, b *Node) *Node {
	require(a.Width == b.Width, "cannot add widths %d and %d", a.Width, b.Width)
	return g.record(Add{}, a.Width, 0, a, b)
}

// Mul is the element-wise product. A second input of one column scales each row of the first.
type Mul struct{ parameterless }

// Mul records a * b. They must be different nodes.
func (g *Graph) Mul(a, b *Node) *Node {
	require(a != b && (a.Width == b.Width || b.Width == 1), "cannot multiply nodes %d and %d", a.ID, b.ID)
	return g.record(Mul{}, a.Width, 0, a, b)
}

// Dropout zeroes an element in training when its byte of [DropoutBits] is below Threshold, and
// multiplies the others by Scale. In prediction it copies its input.
type Dropout struct {
	parameterless
	Threshold uint8
}

// Scale keeps the expected value unchanged.
func (o Dropout) Scale() float32 { return 256 / (256 - float32(o.Threshold)) }

// Dropout records dropout at a rate rounded to 256ths. At rate zero it returns x.
func (g *Graph) Dropout(x *Node, rate float64) *Node {
	threshold := math.Round(rate * 256)
	require(threshold >= 0 && threshold < 256, "dropout rate %g is out of range", rate)
	if threshold == 0 {
		return x
	}
	return g.record(Dropout{Threshold: uint8(threshold)}, x.Width, 0, x)
}

// DropoutBits returns the random bytes of columns 8*group to 8*group+7, lowest first, for a row of
// the Inputs. It is SplitMix64 at a counter, so a mask is the same on any device and thread.
func DropoutBits(seed uint64, node, row, group int) uint64 {
	x := seed + (uint64(node)<<48|uint64(row)<<16|uint64(group))*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
