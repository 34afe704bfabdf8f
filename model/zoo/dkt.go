package zoo

import (
	"fmt"

	"cldkt-gpu/data/features"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{Name: "dkt", About: "an LSTM over skills and outcomes (Piech et al. 2015)",
		Defaults: dktDefaults, Forward: dkt})
	model.Register(model.Definition{Name: "dkt-forget", About: "dkt with gaps and counts (Nagatani et al. 2019)",
		Features: features.Forgetting, Defaults: dktDefaults, Forward: dktForget})
}

func dktDefaults(size model.Size) model.Config {
	return sized(size, model.Config{Dim: 64, Window: 200, Rate: 0.01, Decay: 0.05, Dropout: 0.3})
}

func dkt(n *model.Net) {
	v := n.EmbedAnswer("answer", n.Skills, n.Dim, model.SkillColumn)
	askedSkill(n, n.Drop(n.Recur("lstm", true, v)))
}

// log2Bins codes a feature, which is a quarter of ln(1 + x), as the whole part of log2(1 + x). The
// last bin starts at a year of minutes.
var log2Bins = ops.OneHot{From: features.RepeatGap, Bins: 20, Step: 354}

// dktForget joins a vector x to the codes c of a step's gaps and count as [x * (c C), c], both going
// into the LSTM and coming out of it.
func dktForget(n *model.Net) {
	c := n.OneHot(log2Bins, features.Forgetting)
	weights := n.Param("integration", c.Width, n.Dim, ops.Constant(1.0/features.Forgetting)) // so it starts as dkt
	gate := n.Linear(ops.Linear{Weight: weights}, c)
	v := n.EmbedAnswer("answer", n.Skills, n.Dim, model.SkillColumn)
	h := n.Recur("lstm", true, n.Mul(v, gate), c)
	askedSkill(n, n.Drop(n.Mul(h, gate)), n.Drop(c))
}

// askedSkill is a layer with an output for every skill, of which only the one asked is computed.
func askedSkill(n *model.Net, in ...*ops.Node) {
	logit := n.Embed("output.bias", n.Skills, 1, model.SkillColumn)
	for i, x := range in {
		logit = n.Add(logit, n.Dot(x, n.Embed(fmt.Sprint("output.weight", i), n.Skills, x.Width, model.SkillColumn)))
	}
}
