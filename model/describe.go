package model

import (
	"math"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
)

// Logs and live questions both pass through complete and describe, and so get the same features.

// complete adds what the model knows of a question, from its ids in the vocabulary.
func (m *Model) complete(q *features.Question, skills []int32, item int32, difficulties *features.Difficulties) {
	// Under the paper's protocol an item's last outcome is often the very answer being predicted.
	q.HasItem = q.HasItem && m.usesDifficulties() && m.Data.Protocol != data.Paper
	if m.usesDifficulties() {
		q.Prior = difficulties.Prior(skills, item)
	}
}

func (m *Model) describe(history *features.History, q *features.Question, row []int16) {
	history.Describe(q, row)
	m.Range.clamp(row)
	if m.Mastery.Valid() {
		m.Mastery.Expect(row)
	}
}

func (m *Model) usesDifficulties() bool { return m.definition.Features > features.Forgetting }

// Range is the least and the greatest value of each feature in training. Features are held within
// it, since a network's output is arbitrary for a gap or a count beyond any that it has seen.
type Range struct{ Low, High []int16 }

func rangeOf(part *Part) Range {
	width := part.FeatureWidth
	r := Range{slices.Repeat([]int16{math.MaxInt16}, width), slices.Repeat([]int16{math.MinInt16}, width)}
	for row := range slices.Chunk(part.Features, width) {
		for i, x := range row {
			r.Low[i], r.High[i] = min(r.Low[i], x), max(r.High[i], x)
		}
	}
	return r
}

func (r Range) clamp(row []int16) {
	for i, low := range r.Low {
		row[i] = max(low, min(row[i], r.High[i]))
	}
}

func (r Range) fits(width int) bool { return len(r.Low) == width && len(r.High) == width }
