package encode

import (
	"cldkt-gpu/internal/tensorfile"
)

// Ranges holds each feature within the least and the greatest value that it had in training, since a
// network's output is arbitrary for a gap or a count beyond any that it has seen.
var Ranges = StageKind{"ranges", 1, func(*Pipeline) Stage { return &ranges{} }}

type ranges struct{ Low, High []int16 }

func (r *ranges) fit(f *fitting) { r.measure(f.sample()) }

// measure gives zeros for a feature that the rows lack.
func (r *ranges) measure(rows *Rows) {
	r.Low, r.High = make([]int16, len(rows.Features)), make([]int16, len(rows.Features))
	if rows.whole != nil {
		r.measureBlock(rows.whole.extremesOf(rows.learners))
	}
	r.measureBlock(rows.own)
}

func (r *ranges) measureBlock(b block) {
	if len(b.values) == 0 {
		return
	}
	low, high := b.extremes(0, len(b.values)/len(b.columns))
	for i, column := range b.columns {
		r.Low[column], r.High[column] = low[i], high[i]
	}
}

func (r *ranges) finish(row []int16) {
	for i, low := range r.Low {
		row[i] = max(low, min(row[i], r.High[i]))
	}
}

func (r *ranges) stored() tensorfile.Contents {
	return tensorfile.Contents{Records: map[string]any{"range": r}}
}

func (r *ranges) suits(p *Pipeline) bool { return r.covers(p.Width()) }

func (r *ranges) covers(width int) bool { return len(r.Low) == width && len(r.High) == width }
