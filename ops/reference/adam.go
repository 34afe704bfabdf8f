package reference

import (
	"math"

	"cldkt-gpu/ops"
)

func (s *session) adam(update ops.Update, rowsRead map[paramRow]bool) {
	w, g := s.buffers[ops.Weights], s.buffers[ops.Gradients]
	m, v := s.buffers[ops.FirstMoments], s.buffers[ops.SecondMoments]
	c1, c2 := update.Corrections()
	for _, p := range s.graph.Params {
		rate := float64(update.Rate) * float64(p.RateScale)
		decay := float64(update.Decay) * float64(p.DecayScale)
		for index := range p.Len() {
			if p.Table && !rowsRead[paramRow{p, index / p.Cols}] {
				continue
			}
			i := p.Offset + index
			m[i] = ops.Beta1*m[i] + (1-ops.Beta1)*g[i]
			v[i] = ops.Beta2*v[i] + (1-ops.Beta2)*g[i]*g[i]
			w[i] -= rate * (float64(c1)*m[i]/(math.Sqrt(float64(c2)*v[i])+ops.Epsilon) + decay*w[i])
		}
	}
}
