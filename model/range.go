package model

import (
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/ops"
)

// Range is the least and the greatest value of each feature in training. Features are held within
// it, since a network's output is arbitrary for a gap or a count beyond any that it has seen.
type Range struct{ Low, High []int16 }

func (r Range) clamp(row []int16) {
	for i, low := range r.Low {
		row[i] = max(low, min(row[i], r.High[i]))
	}
}

func (r Range) fits(width int) bool {
	return len(r.Low) == len(r.High) && (len(r.Low) == 0 || len(r.Low) == width)
}

// Fit estimates the model's Difficulties and Range from the training learners, and encodes the whole log.
func (m *Model) Fit(log *data.Log, training []int32) (*ops.Inputs, error) {
	m.Range = Range{}
	in, err := m.fit(log, training)
	if err != nil || in.FeatureWidth == 0 || len(training) == 0 {
		return in, err
	}
	width := in.FeatureWidth
	r := Range{slices.Repeat([]int16{math.MaxInt16}, width), slices.Repeat([]int16{math.MinInt16}, width)}
	for answer := range answersOf(log, training) {
		for i, x := range in.Features[answer*width:][:width] {
			r.Low[i], r.High[i] = min(r.Low[i], x), max(r.High[i], x)
		}
	}
	for row := range slices.Chunk(in.Features, width) {
		r.clamp(row)
	}
	m.Range = r
	return in, nil
}
