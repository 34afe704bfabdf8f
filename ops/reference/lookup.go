package reference

import "cldkt-gpu/ops"

func (p *pass) features(op ops.Features, width int) *matrix {
	inputs := p.session.inputs
	return constant(len(p.rows), width, func(r, c int) float64 {
		return float64(inputs.Features[op.From+c].At(p.rows[r])) * ops.FeatureUnit
	})
}

// gather multiplies the table by a matrix that holds each listed row's share of the mean.
func (p *pass) gather(op ops.Gather) *matrix {
	inputs := p.session.inputs
	shares := zeros(len(p.rows), op.Table.Rows)
	for r, row := range p.rows {
		ids := inputs.Columns[op.Column].IDs(row)
		for _, id := range ids {
			tableRow := int(id)
			if op.ByOutcome {
				tableRow = 2*tableRow + int(inputs.Outcomes[row])
			}
			shares.row(r)[tableRow] += 1 / float64(len(ids))
			p.rowsRead[paramRow{op.Table, tableRow}] = true
		}
	}
	return p.apply(matrixProduct, shares, p.param(op.Table))
}

func (p *pass) oneHot(op ops.OneHot, width int) *matrix {
	inputs := p.session.inputs
	return indicator(len(p.rows), width, func(r, c int) bool {
		return op.Bin(inputs.Features[op.From+c/op.Bins].At(p.rows[r])) == c%op.Bins
	})
}

func (p *pass) positions(op ops.Positions) *matrix {
	var windows []*matrix
	for _, w := range p.batch {
		windows = append(windows, p.broadcast(p.param(op.Table), int(w.Len), op.Table.Cols))
	}
	return p.stack(windows...)
}
