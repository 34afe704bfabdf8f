package zoo

import (
	"math/rand/v2"

	"cldkt-gpu/data/features"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// forgettingCurve shapes a skill's curve from its last question, and reads it at the time of the next.
func forgettingCurve(n *model.Net) {
	const embedding, width = 16, 32
	skills := n.Table("skill", n.Skills, embedding, ops.Constant(0)) // so an unknown skill is an average one
	hidden := n.Dense("hidden1", width, ops.ReLU, n.Features(0, features.LastRight),
		n.Gather(skills, model.SkillColumn))
	hidden = n.Dense("hidden2", width, ops.ReLU, hidden)
	given := n.Features(features.LastRight, features.Asked-features.LastRight)
	shape := n.Layer("shape", given.Width-ops.CurveGiven+ops.CurveShape, ops.Identity, littleTransfer, hidden)
	shape.Op.(ops.Linear).Weight.Init = ops.Constant(0)

	// The item takes its own share of the credit and the blame, which leaves the curve a typical item's.
	effects := n.Param("item.weight", features.CurveColumns-features.Asked, 1, ops.Constant(0))
	effects.DecayScale = 0
	n.Add(n.Curve(shape, given), n.Linear(ops.Linear{Weight: effects}, n.Features(features.Asked, effects.Rows)))
}

// littleTransfer starts a curve by owing little to other skills.
func littleTransfer(_ *rand.Rand, column int) float32 {
	if column >= ops.CurveShape {
		return -3
	}
	return 0
}
