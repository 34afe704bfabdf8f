package zoo

import (
	"cldkt-gpu/data/encode"
	"cldkt-gpu/data/features"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

const plusName = "cldkt-plus"

func init() {
	model.Register(model.Definition{Name: plusName, About: "cldkt with items, forgetting before the read, and forgetting curves",
		Features: features.All, Stages: []encode.StageKind{encode.Difficulties, encode.Ranges, encode.Expectation},
		Defaults: plusDefaults, Forward: cldkt{forgetting: true, resNet: true, lstm: true, plus: true}.forward, Curve: forgettingCurve})
}

// From largeLog answers on, more networks and a refit no longer pay for their time.
const largeLog = 2_000_000

// plusDefaults gives a small log small batches and more epochs, so that it still gets enough steps.
func plusDefaults(size model.Size) model.Config {
	c := model.Config{Dim: 32, Slots: 4, Window: 200, Dropout: 0.05, Decay: 0.1, Average: 1, Patience: 2, Members: 2, Refit: 1, Seed: 1}
	c.Batch = max(8, min(size.Windows(c.Window)/320, 32))
	c.Rate = 0.006
	if c.Batch >= 16 {
		c.Rate = 0.008
	}
	c.Epochs = max(8, min(2_400_000/max(size.Answers, 1), 30))
	if size.Answers >= largeLog {
		c.Batch, c.Rate, c.Members, c.Refit = 64, 0.004, 1, 0
	}
	return c
}

// plusBlockRate slows the residual blocks, which learn noise at the rate that suits the rest.
const plusBlockRate = 0.2

// withItem adds the question's difficulty and item to the key and the value.
func withItem(n *model.Net, k, v *ops.Node) (*ops.Node, *ops.Node) {
	k = n.Add(k, n.Project("key.prior", n.Dim, n.Features(features.PriorSkill, features.All-features.PriorSkill)))
	if n.CommonItems > 0 {
		// An embedding counts as far as its item has answers to learn it from. Without this, the
		// training learners are memorised in a few epochs.
		support := n.Features(features.ItemSupport, 1)
		key := n.Gather(n.Table("item.key", n.CommonItems, n.Dim, ops.Constant(0)), model.CommonItemColumn)
		value := n.GatherByOutcome(n.Table("item.value", 2*n.CommonItems, n.Dim, ops.Constant(0)), model.CommonItemColumn)
		k, v = n.Add(k, n.Drop(n.Mul(key, support))), n.Add(v, n.Drop(n.Mul(value, support)))
	}
	return k, n.Add(n.Add(v, k), n.EmbedAnswer("answer", 1, n.Dim, model.AnswerColumn))
}

// correctExpectation is eq. 8-9 as a correction to the expectation's logit. It also sees the
// forgetting features, so that the gap before a question counts toward that question.
func correctExpectation(n *model.Net, read, k, g, f *ops.Node) {
	width := n.Dim + n.Dim/2
	summary := n.Mul(n.Dense("summary", width, ops.ReLU, read, k, g, f), n.Dense("summary.gate", width, ops.Sigmoid, read, k, g, f))
	correction := n.Dense("output", 1, ops.Identity, n.Drop(summary), f, n.Mul(read, k))
	correction.Op.(ops.Linear).Weight.Init = ops.Constant(0)
	n.Add(correction, n.Features(features.Expected, 1))
}
