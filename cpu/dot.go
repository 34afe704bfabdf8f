package cpu

type dot struct{ site }

func (k dot) forward() { k.dots(k.node.In[0].Width, k.out, k.in(0), k.in(1)) }

func (k dot) backward() {
	for i, in := range k.node.In {
		if dIn, needed := k.dIn(i); needed {
			k.ScaleAdd(k.pass.rows, in.Width, dIn, k.in(1-i), k.dOut)
		}
	}
}
