package zoo

import (
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

func init() {
	model.Register(model.Definition{Name: "gikt",
		About:      "graph convolution over items and skills, with history recap (Yang et al. 2020)",
		Neighbours: true, Defaults: giktDefaults, Forward: gikt})
}

func giktDefaults(size model.Size) model.Config {
	return sized(size, model.Config{Dim: 32, Window: 200, Rate: 0.005, Decay: 0.05, Dropout: 0.2})
}

// giktRecall is how many earlier exercises with the same skills the recap selects.
const giktRecall = 5

func gikt(n *model.Net) {
	question, skills := convolve(n)
	exercise := n.Dense("exercise", n.Dim, ops.ReLU, question, n.EmbedAnswer("outcome", 1, n.Dim, model.AnswerColumn))
	state := n.Drop(n.Recur("lstm2", true, n.Drop(n.Recur("lstm1", false, exercise))))
	// Without a learned offset, a window's first answer would always get even odds.
	state = n.Add(state, n.Embed("state.offset", 1, n.Dim, model.AnswerColumn))

	// The interaction weighs every inner product f . g by a softmax over pairs of u . f + v . g. That
	// is a softmax over f times one over g, so the whole sum is one inner product of two pools.
	learner := n.Pool(ops.Pool{Weight: n.Weights("attention.learner", 1, n.Dim), Recall: giktRecall,
		Column: model.SkillColumn}, state, exercise)
	asked := n.Pool(ops.Pool{Weight: n.Weights("attention.question", 1, n.Dim)}, append(skills, question)...)
	n.Dot(learner, asked)
}

// convolve runs two layers of graph convolution around the item asked. In each, a node adds the mean
// of its neighbours to itself. The item's skills, one hop away, need only the first.
func convolve(n *model.Net) (question *ops.Node, skills []*ops.Node) {
	itemTable, skillTable := n.Embeddings("item", n.Items, n.Dim), n.Embeddings("skill", n.Skills, n.Dim)
	// Most items have only a few answers, so they start, and are held, near their skills.
	itemTable.Init, itemTable.DecayScale = ops.Normal(0.01), 10
	first := n.Dense("graph1", n.Dim, ops.ReLU, n.Add(n.Drop(n.Gather(itemTable, model.ItemColumn)),
		n.Gather(skillTable, model.SkillColumn)))
	for place := range n.Places {
		skill, items := model.PlaceColumns(place)
		skills = append(skills, n.Again(first, n.Add(n.Gather(skillTable, skill), n.Gather(itemTable, items))))
	}
	return n.Dense("graph2", n.Dim, ops.ReLU, n.Drop(n.Add(first, n.Pool(ops.Pool{}, skills...)))), skills
}
