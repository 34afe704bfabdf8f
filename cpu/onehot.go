package cpu

import "cldkt-gpu/ops"

type oneHot struct {
	site
	op ops.OneHot
}

func (k oneHot) forward() {
	clear(k.out.Data[:k.size()])
	for row, input := range k.sources {
		out := k.out.Row(row, k.node.Width)
		for i := range len(out) / k.op.Bins {
			out[i*k.op.Bins+k.op.Bin(k.inputs.Features[k.op.From+i].At(input))] = 1
		}
	}
}

func (oneHot) backward() {}
