package zoo

import (
	"math"
	"strings"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/data/features"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

const plusName = "cldkt-plus"

func init() {
	model.Register(model.Definition{Name: plusName,
		About:    "cldkt with items, forgetting before the read, and forgetting curves",
		Features: features.All, Stages: []encode.StageKind{encode.Difficulties, encode.Ranges, encode.Expectation},
		Settings: []model.Setting{
			{Name: "tilt", Usage: "how far items learn faster than the rate, and the memory slower; 0 for neither",
				Max: 2},
		},
		Defaults: plusDefaults, Forward: cldkt{forgetting: true, resNet: true, lstm: true, plus: true}.forward,
		Curve: forgettingCurve})
}

// From richLog answers on, there is more to learn than short windows and a tilt leave room for. From largeLog on,
// more networks and a refit no longer pay for their time.
const richLog, largeLog = 800_000, 2_000_000

// plusDefaults gives a small log small batches and more epochs, so that it still gets enough steps.
func plusDefaults(size model.Size) model.Config {
	c := model.Config{Dim: 32, Slots: 4, Window: 50, Dropout: 0.05, Rate: 0.006, Decay: 0.07, Average: 0.5, Patience: 2,
		Gain:    0.0002,
		Members: 2, Refit: model.RefitOnward, Seed: 1, Own: map[string]float64{"tilt": 1}}
	steps := 320
	if size.Answers >= 50_000 { // validation is then steady enough to believe
		c.Patience = 1
	}
	if size.Answers >= 500_000 {
		c.Rate = 0.008
	}
	if size.Answers >= richLog {
		c.Window, c.Own["tilt"], c.Decay, c.Refit, steps = 100, 0.3, 0.04, model.RefitAfresh, 460
	}
	if size.Answers >= largeLog {
		c.Rate, c.Members, c.Refit = 0.004, 1, model.NoRefit
	}
	// Short windows give the cores more to share, but need the memory to be carried on.
	if size.Restarts {
		c.Window = 200
	}
	c.Batch = max(12, min(size.Windows(c.Window)/steps, 128))
	c.Epochs = max(5, min(700_000/max(size.Answers, 1), 30))
	return c
}

// The rates of some parts, as shares of the rest's. The residual blocks learn noise at the full rate. An item's
// embedding is in few steps, and the memory in all; those two are for a tilt of 1.
const plusBlockRate, plusItemRate, plusMemoryRate = 0.2, 4.5, 0.4

func tiltRates(n *model.Net) {
	for _, p := range n.Params {
		switch part, _, _ := strings.Cut(p.Name, "."); part {
		case "item":
			p.RateScale = float32(math.Pow(plusItemRate, n.Own["tilt"]))
		case "erase", "add", "lstm":
			p.RateScale = float32(math.Pow(plusMemoryRate, n.Own["tilt"]))
		}
	}
}

// withItem adds the question's difficulty and item to the key and the value.
func withItem(n *model.Net, k, v *ops.Node) (*ops.Node, *ops.Node) {
	k = n.Add(k, n.Project("key.prior", n.Dim, n.Features(features.PriorSkill, features.All-features.PriorSkill)))
	if n.CommonItems > 0 {
		// An embedding counts as far as its item has answers to learn it from. Without this, the
		// training learners are memorised in a few epochs.
		support := n.Features(features.ItemSupport, 1)
		key := n.Gather(n.Table("item.key", n.CommonItems, n.Dim, ops.Constant(0)), model.CommonItemColumn)
		value := n.GatherByOutcome(n.Table("item.value", 2*n.CommonItems, n.Dim, ops.Constant(0)),
			model.CommonItemColumn)
		k, v = n.Add(k, n.Drop(n.Mul(key, support))), n.Add(v, n.Drop(n.Mul(value, support)))
	}
	return k, n.Add(n.Add(v, k), n.EmbedAnswer("answer", 1, n.Dim, model.AnswerColumn))
}

// correctExpectation is eq. 8-9 as a correction to the expectation's logit. It also sees the
// forgetting features, so that the gap before a question counts toward that question.
func correctExpectation(n *model.Net, read, k, g, f *ops.Node) {
	width := n.Dim + n.Dim/2
	summary := n.Mul(n.Dense("summary", width, ops.ReLU, read, k, g, f),
		n.Dense("summary.gate", width, ops.Sigmoid, read, k, g, f))
	correction := n.Dense("output", 1, ops.Identity, n.Drop(summary), f, n.Mul(read, k))
	correction.Op.(ops.Linear).Weight.Init = ops.Constant(0)
	n.Add(correction, n.Features(features.Expected, 1))
}
