package reference

import "cldkt-gpu/ops"

func (p *pass) pool(op ops.Pool, in []*matrix, window ops.Window) *matrix {
	own, column, start := op.Own(len(in)), p.session.inputs.Columns[op.Column], int(window.Start)
	weight := zeros(1, in[0].cols)
	if op.Weight != nil {
		weight = p.param(op.Weight)
	}
	var means []*matrix
	for t := range in[0].rows {
		var members []*matrix
		for _, m := range in[:own] {
			members = append(members, p.rowRange(m, t, 1))
		}
		for earlier := t - 1; earlier >= 0 && len(members) < own+op.Recall; earlier-- {
			if column.Key(start+earlier) == column.Key(start+t) {
				members = append(members, p.rowRange(in[own], earlier, 1))
			}
		}
		all := p.stack(members...)
		means = append(means, p.apply(matrixProduct, p.softmax(p.apply(matrixProduct, weight, p.transpose(all))), all))
	}
	return p.stack(means...)
}
