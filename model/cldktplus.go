package model

import (
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

func init() {
	cldkt{forgetting: true, resNet: true, lstm: true, plus: true}.register("cldkt-plus",
		"cldkt with items, a mastery stage and forgetting before the read", plusDefaults)
}

// largeLog is the number of answers from which more networks, or more learners, no longer pay for
// their time.
const largeLog = 2_000_000

func plusDefaults(size Size) Config {
	c := Config{Dim: 32, Slots: 4, Window: 200, Batch: 16, Dropout: 0.1, Rate: 0.008, Decay: 0.05, Average: 1,
		Epochs: 12, Patience: 2, Members: 2, Refit: 1, Seed: 1}
	if size.Answers >= largeLog {
		c.Batch, c.Rate, c.Members, c.Refit = 64, 0.004, 1, 0
	}
	return c
}

// withItem adds the question's difficulty and item to the key and the value.
func withItem(n *Net, k, v *ops.Node) (*ops.Node, *ops.Node) {
	k = n.Add(k, n.Project("key.prior", n.Dim, n.Features(features.PriorSkill, features.All-features.PriorSkill)))
	if n.Items > 0 {
		// An embedding counts as far as its item has answers to learn it from. Without this, logs with
		// ten answers an item are memorised in three epochs.
		support := n.Features(features.ItemSupport, 1)
		key := n.Gather(n.Table("item.key", n.Items, n.Dim, ops.Constant(0)), ItemColumn)
		value := n.GatherByOutcome(n.Table("item.value", 2*n.Items, n.Dim, ops.Constant(0)), ItemColumn)
		k, v = n.Add(k, n.Drop(n.Mul(key, support))), n.Add(v, n.Drop(n.Mul(value, support)))
	}
	return k, n.Add(n.Add(v, k), n.EmbedAnswer("answer", 1, n.Dim, AnswerColumn))
}

// correctExpectation is eq. 8-9 as a correction to the mastery stage's logit. It also sees the
// forgetting features, so that the gap before a question counts toward that question.
func correctExpectation(n *Net, read, k, g, f *ops.Node) {
	summary := n.Dense("summary", 2*n.Dim, ops.ReLU, read, k, g, f)
	correction := n.Dense("output", 1, ops.Identity, n.Drop(summary), f)
	correction.Op.(ops.Linear).Weight.Init = ops.Constant(0)
	n.Add(correction, n.Features(features.Expected, 1))
}
