package zoo

import (
	"math/rand/v2"

	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{
		Name: "deep-irt", About: "key-value memory read as ability less difficulty (Yeung 2019)",
		Defaults: memoryDefaults, Forward: deepIRT,
	})
}

func deepIRT(n *model.Net) {
	d := n.Dim
	k, v := n.Embed("key", n.Skills, d, model.SkillColumn), n.EmbedAnswer("value", n.Skills, d, model.SkillColumn)
	w, k := n.Attend(n.Softmax(n.Project("attention", n.Slots, k)), k)
	scan := ops.MemoryScan{Initial: n.Param("memory.initial", n.Slots, d, ops.Normal(model.EmbeddingSpread))}
	read := n.MemoryScan(scan, w, n.Dense("erase", d, ops.Sigmoid, v), n.Dense("add", d, ops.Tanh, v), nil)

	ability := n.Dense("ability", 1, ops.Tanh, n.Drop(n.Dense("summary", d, ops.Tanh, read, k)))
	difficulty := n.Dense("difficulty", 1, ops.Tanh, k)
	// The logit is 3 ability - difficulty.
	scales := n.Fixed("scales", 2, 1, func(_ *rand.Rand, i int) float32 { return [...]float32{3, -1}[i] })
	n.Linear(ops.Linear{Weight: scales}, ability, difficulty)
}
