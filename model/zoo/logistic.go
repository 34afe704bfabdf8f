package zoo

import (
	"cldkt-gpu/data/encode"
	"cldkt-gpu/data/features"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{Name: "logistic",
		About:    "Best-LR: item and skill effects, with counts of right and wrong answers (Gervet et al. 2020)",
		Features: features.ItemLast + 1, Stages: []encode.StageKind{},
		Tuned: map[string]string{"rate": "0.005..0.1", "decay": "0.01..1"}, Defaults: logisticDefaults,
		Forward: logistic})
}

func logisticDefaults(size model.Size) model.Config {
	return sized(size, model.Config{Window: 50, Rate: 0.03, Decay: 0.1, Gain: 0.0001})
}

// logistic is linear in the logarithms of counts: overall, on the skill and on the item.
func logistic(n *model.Net) {
	onSkill := n.Features(features.SkillRights, 2)
	shared := n.Dense("counts", 1, ops.Identity, onSkill, n.Features(features.OverallRights, 2),
		n.Features(features.ItemRepeats, 2))
	weights := shared.Op.(ops.Linear).Weight
	weights.Init, weights.RateScale, weights.DecayScale = ops.Constant(0), 3, 0

	// A skill's own weights are how far it departs from the shared ones, so a rare skill stays near those.
	skills := n.Table("skill", n.Skills, 1, ops.Constant(0))
	slopes := n.Table("skill.counts", n.Skills, onSkill.Width, ops.Constant(0))
	items := n.Table("item", max(n.Items, 1), 1, ops.Constant(0))
	items.RateScale = 0.3 // most have only a few answers
	logit := n.Add(shared, n.Dot(onSkill, n.Gather(slopes, model.SkillColumn)))
	n.Add(logit, n.Add(n.Gather(skills, model.SkillColumn), n.Gather(items, model.ItemColumn)))
}
