package ops

// The shape of a residual block.
const (
	BlockConvs  = 3
	ConvTaps    = 3
	MaxChannels = 64
)

// ResBlock is a residual block of causal convolutions along time, over C channels:
//
//	conv(j, x)[t] = [x[t-2], x[t-1], x[t]] Weights[j] + Biases[j]
//	out = relu(x + conv(2, relu(conv(1, relu(conv(0, x))))))
//
// Each convolution's input is zero before a history starts. The state is (BlockConvs, ConvTaps-1, C):
// the last two input rows of each convolution, older first.
type ResBlock struct {
	Weights [BlockConvs]*Param // (ConvTaps*C, C)
	Biases  [BlockConvs]*Param // (1, C)
}

// Params implements Op.
func (o ResBlock) Params() []*Param { return append(o.Weights[:], o.Biases[:]...) }

// ResBlock records a residual block over x.
func (g *Graph) ResBlock(op ResBlock, x *Node) *Node {
	channels := x.Width
	require(channels <= MaxChannels, "%d channels are too many", channels)
	for j := range BlockConvs {
		op.Weights[j].requireShape(ConvTaps*channels, channels)
		op.Biases[j].requireShape(1, channels)
	}
	return g.record(op, channels, BlockConvs*(ConvTaps-1)*channels, x)
}
