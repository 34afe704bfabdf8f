package zoo

import (
	"math/rand/v2"

	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{Name: "akt", About: "monotonic attention with Rasch embeddings (Ghosh et al. 2020)",
		Defaults: aktDefaults, Forward: akt})
}

func aktDefaults(size model.Size) model.Config {
	return sized(size, model.Config{Dim: 32, Window: 200, Rate: 0.005, Decay: 0.05, Dropout: 0.1})
}

func akt(n *model.Net) {
	x, y := rasch(n)
	questions := aktBlock(n, "questions", false, x, x)
	answers := aktBlock(n, "answers", false, y, y)
	predictFrom(n, aktBlock(n, "retriever", true, questions, answers), x)
}

// rasch embeds a question and its answer as their skill's, moved by one scalar: the item's difficulty.
func rasch(n *model.Net) (question, answer *ops.Node) {
	question = n.Embed("skill", n.Skills, n.Dim, model.SkillColumn)
	answer = n.Add(question, n.EmbedAnswer("outcome", 1, n.Dim, model.AnswerColumn))
	if n.Items == 0 {
		return question, answer
	}
	difficulties := n.Table("difficulty", n.Items, 1, ops.Constant(0))
	difficulties.DecayScale = 100 // for the L2 penalty: most items have only a few answers
	difficulty := n.Gather(difficulties, model.ItemColumn)
	question = n.Add(question, n.Mul(n.Embed("skill.variation", n.Skills, n.Dim, model.SkillColumn), difficulty))
	answer = n.Add(answer, n.Mul(n.EmbedAnswer("answer.variation", n.Skills, n.Dim, model.SkillColumn), difficulty))
	return question, answer
}

// aktBlock is a transformer block whose queries and keys are one projection of x.
func aktBlock(n *model.Net, name string, before bool, x, values *ops.Node) *ops.Node {
	heads := heads(n)
	// The heads start with memories of different lengths.
	decay := n.Bias(name+".decay", heads, func(_ *rand.Rand, head int) float32 {
		return -1 - float32(head)*4/float32(heads)
	})
	key := n.Dense(name+".key", n.Dim, ops.Identity, x)
	return attend(n, name, ops.Attention{Heads: heads, Decay: decay, Before: before}, x, key, key, values)
}
