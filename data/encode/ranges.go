package encode

import (
	"slices"

	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/ops"
)

// Ranges holds each feature within the least and the greatest value that it had in training, since a
// network's output is arbitrary for a gap or a count beyond any that it has seen.
var Ranges = StageKind{"ranges", 1, func(*Pipeline) Stage { return &ranges{} }}

type ranges struct{ Low, High []int16 }

func (r *ranges) fit(f *fitting) { r.measure(&f.sample().Inputs) }

func (r *ranges) measure(rows *ops.Inputs) {
	r.Low, r.High = slices.Clone(rows.Features[:rows.FeatureWidth]), slices.Clone(rows.Features[:rows.FeatureWidth])
	for row := range slices.Chunk(rows.Features, rows.FeatureWidth) {
		for i, x := range row {
			r.Low[i], r.High[i] = min(r.Low[i], x), max(r.High[i], x)
		}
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
