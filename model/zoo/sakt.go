package zoo

import (
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{
		Name: "sakt", About: "self-attention from the skill asked to earlier answers (Pandey and Karypis 2019)",
		Defaults: saktDefaults, Forward: sakt,
	})
}

func saktDefaults(size model.Size) model.Config {
	return sized(size, model.Config{Dim: 32, Window: 100, Rate: 0.003, Decay: 0.05, Dropout: 0.1})
}

func sakt(n *model.Net) {
	question := n.Embed("skill", n.Skills, n.Dim, model.SkillColumn)
	places := n.Positions(n.Param("position", n.Window, n.Dim, ops.Normal(model.EmbeddingSpread)))
	answers := n.Add(n.EmbedAnswer("answer", n.Skills, n.Dim, model.SkillColumn), places)

	query := n.Dense("block.query", n.Dim, ops.Identity, question)
	key := n.Dense("block.key", n.Dim, ops.Identity, answers)
	knowledge := attend(n, "block", ops.Attention{Heads: heads(n), Before: true}, question, query, key, answers)
	n.Dense("output", 1, ops.Identity, n.Drop(knowledge))
}
