package zoo

import (
	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{Name: "bkt", About: "Bayesian knowledge tracing (Corbett and Anderson 1995)",
		Settings: []model.Setting{{Name: "forget", Usage: "1 lets learners forget a skill", Max: 1, Whole: true}},
		StagesFor: func(c model.Config) []encode.StageKind {
			return []encode.StageKind{encode.Beliefs(c.Own["forget"] == 1, c.Decay)}
		},
		Tuned: map[string]string{"forget": "0,1", "decay": "0.3..100"}, Defaults: bktDefaults, Forward: bkt})
}

func bktDefaults(model.Size) model.Config {
	return model.Config{Window: 200, Batch: 32, Rate: 0.001, Decay: 5, Average: 1, Epochs: 1, Patience: 1, Seed: 1}
}

// bkt only calibrates the stage's belief, by a slope and an offset that change no ranking.
func bkt(n *model.Net) {
	slope := n.Bias("slope", 1, ops.Constant(1))
	n.Linear(ops.Linear{Weight: slope, Bias: n.Bias("offset", 1, ops.Constant(0))}, n.Features(0, 1))
}
