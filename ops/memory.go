package ops

// The largest memory that every back end runs.
const (
	MaxDim   = 256
	MaxSlots = 128
)

// Gates is the number of an LSTM's gates. They lie side by side in the order input, forget, output,
// candidate.
const Gates = 4

// MemoryScan walks a memory M of N slots, each d wide, along a window. Its inputs are the attention
// w (N), the erase vector e (d), the add vector a (d) and, with Recurrent, the gates' input z (4d).
// Each row reads before it writes:
//
//	out  = sum over i of w(i) M(i)
//	M(i) = M(i) (1 - w(i) e) + w(i) a
//
// With Recurrent, an LSTM then runs on each slot:
//
//	[in, forget, output, candidate] = z + (w(i) M(i)) Recurrent
//	c(i) = sigmoid(forget) c(i) + sigmoid(in) tanh(candidate)
//	M(i) = sigmoid(output) tanh(c(i))
//
// A history starts from M = Initial and c = 0. The state is M (N, d) and, with Recurrent, c (N, d).
type MemoryScan struct {
	Initial   *Param // (N, d)
	Recurrent *Param // (d, 4d), or nil
}

// Params implements Op.
func (o MemoryScan) Params() []*Param { return present(o.Initial, o.Recurrent) }

// MemoryScan records the scan. The inputs are different nodes, and gates is nil when Recurrent is.
func (g *Graph) MemoryScan(op MemoryScan, attention, erase, add, gates *Node) *Node {
	slots, dim := attention.Width, erase.Width
	require(slots <= MaxSlots && dim <= MaxDim && add.Width == dim && erase != add, "bad memory of %d slots, %d wide",
		slots, dim)
	op.Initial.requireShape(slots, dim)
	if op.Recurrent == nil {
		return g.record(op, dim, slots*dim, attention, erase, add)
	}
	op.Recurrent.requireShape(dim, Gates*dim)
	require(gates.Width == Gates*dim, "the gates' input is %d wide, not %d", gates.Width, Gates*dim)
	return g.record(op, dim, 2*slots*dim, attention, erase, add, gates)
}
