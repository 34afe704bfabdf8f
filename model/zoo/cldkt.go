package zoo

import (
	"fmt"

	"cldkt-gpu/data/features"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// cldkt is the paper's model, with a switch for each part that its ablation removes, and one for the
// additions of cldktplus.go.
type cldkt struct{ forgetting, resNet, lstm, plus bool }

func init() {
	cldkt{forgetting: true, resNet: true, lstm: true}.register("cldkt", "the paper's model")
	cldkt{forgetting: true, lstm: true}.register("cldkt-f", "cldkt without the ResNet")
	cldkt{lstm: true}.register("cldkt-l", "cldkt without forgetting features")
	cldkt{}.register("dkvmn", "key-value memory alone")
}

func (m cldkt) register(name, about string) {
	model.Register(model.Definition{Name: name, About: about, Features: m.features(), Defaults: memoryDefaults,
		Forward: m.forward})
}

func memoryDefaults(size model.Size) model.Config {
	return sized(size, model.Config{Dim: 32, Slots: 8, Window: 200, Rate: 0.01, Decay: 0.01, Dropout: 0.1})
}

func (m cldkt) features() int {
	switch {
	case m.plus:
		return features.All
	case m.forgetting:
		return features.Forgetting
	default:
		return 0
	}
}

func (m cldkt) forward(n *model.Net) {
	d := n.Dim
	k := n.Embed("key", n.Skills, d, model.SkillColumn)
	v := n.EmbedAnswer("value", n.Skills, d, model.SkillColumn)
	if m.plus {
		k, v = withItem(n, k, v)
	}
	w := n.Softmax(n.Project("attention", n.Slots, k)) // eq. 1
	w, k = n.Attend(w, k)

	var f, g, toGates *ops.Node
	if m.forgetting {
		f = n.Features(0, m.features())
	}
	switch { // eq. 2
	case m.plus:
		g = resNet12(n, plusBlockRate, f, k)
		toGates = g
	case m.resNet:
		g = resNet12(n, 1, f)
	default:
		g = f
	}
	erase := n.Dense("erase", d, ops.Sigmoid, v, g) // eq. 3
	add := n.Dense("add", d, ops.Tanh, v, g)        // eq. 4

	scan := ops.MemoryScan{Initial: n.Param("memory.initial", n.Slots, d, ops.Normal(model.EmbeddingSpread))}
	var gates *ops.Node
	if m.lstm {
		gates = n.Layer("lstm.input", ops.Gates*d, ops.Identity, model.OpenForgetGate(d), v, toGates)
		scan.Recurrent = n.Weights("lstm.recurrent", d, ops.Gates*d)
	}
	read := n.MemoryScan(scan, w, erase, add, gates) // eq. 5-7

	if m.plus {
		correctExpectation(n, read, k, g, f)
		tiltRates(n)
		return
	}
	summary := n.Dense("summary", d, ops.Tanh, read, k) // eq. 8
	n.Dense("output", 1, ops.Identity, n.Drop(summary)) // eq. 9
}

func resNet12(n *model.Net, blockRate float32, in ...*ops.Node) *ops.Node {
	const blocks, channels = 4, 16
	x := n.Dense("resnet.stem", channels, ops.ReLU, in...)
	for b := range blocks {
		var block ops.ResBlock
		for j := range ops.BlockConvs {
			name := fmt.Sprintf("resnet.%d.%d", b, j)
			block.Weights[j] = n.Weights(name+".weight", ops.ConvTaps*channels, channels)
			block.Biases[j] = n.Bias(name+".bias", channels, ops.Constant(0))
		}
		block.Weights[ops.BlockConvs-1].Init = ops.Constant(0) // so the block starts as the identity
		for _, p := range block.Params() {
			p.RateScale = blockRate
		}
		x = n.ResBlock(block, x)
	}
	return x
}
