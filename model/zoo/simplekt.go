package zoo

import (
	"fmt"
	"math"
	"math/rand/v2"

	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{
		Name: "simplekt", About: "plain attention, with a vector of difficulty for each item (Liu et al. 2023)",
		Defaults: simpleKTDefaults, Forward: simpleKT,
	})
}

func simpleKTDefaults(size model.Size) model.Config {
	return sized(size, model.Config{Dim: 32, Window: 100, Rate: 0.005, Decay: 0.05, Dropout: 0.05})
}

// simpleKTSpread is the size of its embeddings and its code of positions alike. The usual tenth does worse
// on large logs, and a whole 1 on small ones.
const simpleKTSpread = 0.5

func simpleKT(n *model.Net) {
	const blocks = 2
	table := func(name string, rows int, spread float64) *ops.Param {
		return n.Table(name, rows, n.Dim, ops.Normal(spread))
	}
	question := n.Gather(table("skill", n.Skills, simpleKTSpread), model.SkillColumn)
	answer := n.Add(question, n.GatherByOutcome(table("outcome", 2, simpleKTSpread), model.AnswerColumn))
	if n.Items > 0 {
		difficulties := table("difficulty", n.Items, 0)
		difficulties.RateScale, difficulties.DecayScale = 0.5, 100 // most items have only a few answers
		question = n.Add(question, n.Mul(n.Gather(table("skill.variation", n.Skills, 1), model.SkillColumn),
			n.Gather(difficulties, model.ItemColumn)))
	}
	places := n.Positions(n.Fixed("position", n.Window, n.Dim, sinusoids(n.Dim)))
	knowledge, answers := n.Add(question, places), n.Add(answer, places)
	for block := range blocks {
		name := fmt.Sprint("block", block)
		key := n.Dense(name+".key", n.Dim, ops.Identity, knowledge)
		knowledge = attend(n, name, ops.Attention{Heads: heads(n), Before: true}, knowledge, key, key, answers)
	}
	predictFrom(n, knowledge, question)
}

// sinusoids is the transformer's fixed code of positions.
func sinusoids(width int) ops.Init {
	return func(_ *rand.Rand, i int) float32 {
		place, column := i/width, i%width
		angle := float64(place) * math.Pow(10_000, -float64(column&^1)/float64(width))
		return float32(simpleKTSpread * math.Sin(angle+float64(column%2)*math.Pi/2))
	}
}
