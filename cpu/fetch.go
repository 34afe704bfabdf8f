package cpu

import (
	"cldkt-gpu/internal/prefetch"
	"cldkt-gpu/ops"
)

// fetch starts to bring some windows' inputs into cache. They lie anywhere in the data, and each kernel would
// otherwise wait for them one at a time.
func (s *session) fetch(windows []ops.Window) {
	in := s.inputs
	for _, w := range windows {
		first, rows := int(w.Start), int(w.Len)
		prefetch.Slice(in.Outcomes[first:][:rows])
		for c := range in.Columns {
			fetchRows(in.Columns[c].Keys, in.Columns[c].Places.Of(first), rows, 1)
		}
		for _, f := range s.matrices {
			fetchRows(f.Values, f.Places.Of(first), rows, f.Stride)
		}
	}
}

// fetchRows takes a window's rows to be neighbours, as they are unless it runs from one learner into the next.
func fetchRows[T any](values []T, place, rows, stride int) {
	prefetch.Slice(values[place*stride : min((place+rows)*stride, len(values))])
}

// matricesOf returns one feature of each matrix.
func matricesOf(in *ops.Inputs) (features []*ops.Feature) {
	for i := range in.Features {
		if in.Features[i].Offset == 0 {
			features = append(features, &in.Features[i])
		}
	}
	return features
}
