package cpu

import "cldkt-gpu/ops"

type oneHot struct {
	site
	op ops.OneHot
}

func (k oneHot) forward() {
	clear(k.out.Data[:k.size()])
	for row, input := range k.pass.eachRow {
		out := k.out.Row(row, k.node.Width)
		for i, feature := range k.inputs.Features[input*k.inputs.FeatureWidth+k.op.From:][:len(out)/k.op.Bins] {
			out[i*k.op.Bins+k.op.Bin(feature)] = 1
		}
	}
}

func (oneHot) backward() {}
