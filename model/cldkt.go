package model

import (
	"fmt"
	"math/rand/v2"

	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// cldkt is the paper's model, with a switch for each part that its ablation removes.
type cldkt struct{ forgetting, resNet, lstm, plus bool }

func init() {
	for name, variant := range map[string]struct {
		cldkt
		about string
	}{
		"cldkt":   {cldkt{forgetting: true, resNet: true, lstm: true}, "the paper's model"},
		"cldkt-f": {cldkt{forgetting: true, lstm: true}, "cldkt without the ResNet"},
		"cldkt-l": {cldkt{lstm: true}, "cldkt without forgetting features"},
		"dkvmn":   {cldkt{}, "key-value memory alone"},
	} {
		Register(Definition{Name: name, About: variant.about, Features: variant.features(), Defaults: paperDefaults, Forward: variant.forward})
	}
}

func init() {
	plus := cldkt{true, true, true, true}
	Register(Definition{Name: "cldkt-plus", About: "cldkt with items, richer history and forgetting before the read", Features: features.All, Defaults: plusDefaults, Forward: plus.forward})
}

func plusDefaults(Size) Config {
	return Config{Dim: 32, Slots: 8, Window: 200, Batch: 32, Rate: 0.008, Decay: 0.05, Dropout: 0.1, Average: 1, Epochs: 50, Patience: 3, Seed: 1}
}

func paperDefaults(Size) Config {
	return Config{Dim: 32, Slots: 8, Window: 200, Batch: 32, Rate: 0.001, Epochs: 200, Patience: 10, Seed: 1}
}

func (m cldkt) features() int {
	if m.plus {
		return features.All
	}
	if m.forgetting {
		return features.Forgetting
	}
	return 0
}

const embeddingSpread = 0.1

func (m cldkt) forward(n *Net) {
	d := n.Dim
	k := n.Gather(n.Table("key", n.Skills, d, ops.Normal(embeddingSpread)), SkillColumn)
	v := n.GatherByOutcome(n.Table("value", 2*n.Skills, d, ops.Normal(embeddingSpread)), SkillColumn)
	if m.plus {
		k = n.Add(k, n.Project("key.prior", d, n.Features(features.PriorLogit, 3)))
		v = n.Add(n.Add(v, k), n.GatherByOutcome(n.Table("answer", 2, d, ops.Normal(embeddingSpread)), AnswerColumn))
	}
	w := n.Softmax(n.Project("attention", n.Slots, k)) // eq. 1
	w, k = n.Attend(w, k)

	var f, g *ops.Node
	if m.forgetting {
		f = n.Features(0, m.features())
		g = f
	}
	if m.resNet {
		g = resNet12(n, g) // eq. 2
	}
	erase := n.Dense("erase", d, ops.Sigmoid, v, g) // eq. 3
	add := n.Dense("add", d, ops.Tanh, v, g)        // eq. 4

	scan := ops.MemoryScan{Initial: n.Param("memory.initial", n.Slots, d, ops.Normal(embeddingSpread))}
	var gates *ops.Node
	if m.lstm {
		gates = n.dense("lstm.input", ops.Gates*d, ops.Identity, openForgetGate(d), v)
		scan.Recurrent = n.Weights("lstm.recurrent", d, ops.Gates*d)
	}
	read := n.MemoryScan(scan, w, erase, add, gates) // eq. 5-7

	if !m.plus {
		f, g = nil, nil
	}
	summary := n.Dense("summary", d, ops.Tanh, read, k, g, f) // eq. 8
	n.Dense("output", 1, ops.Identity, n.Drop(summary), f)    // eq. 9
}

// openForgetGate starts an LSTM by remembering.
func openForgetGate(dim int) ops.Init {
	return func(_ *rand.Rand, index int) float32 {
		if index/dim == 1 {
			return 2
		}
		return 0
	}
}

func resNet12(n *Net, x *ops.Node) *ops.Node {
	const blocks, channels = 4, 16
	x = n.Dense("resnet.stem", channels, ops.ReLU, x)
	for b := range blocks {
		var block ops.ResBlock
		for j := range ops.BlockConvs {
			name := fmt.Sprintf("resnet.%d.%d", b, j)
			block.Weights[j] = n.Weights(name+".weight", ops.ConvTaps*channels, channels)
			block.Biases[j] = n.bias(name+".bias", channels, ops.Constant(0))
		}
		block.Weights[ops.BlockConvs-1].Init = ops.Constant(0) // so the block starts as the identity
		x = n.ResBlock(block, x)
	}
	return x
}
