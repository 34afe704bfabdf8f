// Package mini is a whole model in one file: the example of docs/adding-a-model.md.
package mini

import (
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{
		Name:     "mini",
		About:    "one head of attention over earlier answers",
		Defaults: defaults,
		Forward:  forward,
	})
}

func defaults(model.Size) model.Config {
	return model.Config{Dim: 32, Window: 200, Batch: 32, Rate: 0.01, Dropout: 0.1, Epochs: 30, Patience: 3, Seed: 1}
}

func forward(n *model.Net) {
	question := n.Embed("skill", n.Skills, n.Dim, model.SkillColumn)
	answer := n.EmbedAnswer("answer", n.Skills, n.Dim, model.SkillColumn)

	// Before keeps each row's own answer out of its prediction.
	recalled := n.Attention(ops.Attention{Heads: 1, Before: true}, question, question, answer)

	hidden := n.Dense("hidden", n.Dim, ops.ReLU, recalled, question)
	n.Dense("output", 1, ops.Identity, n.Drop(hidden)) // the last node is the logit
}
