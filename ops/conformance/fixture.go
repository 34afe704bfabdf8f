package conformance

import (
	"math/rand/v2"
	"slices"

	"cldkt-gpu/ops"
)

// Fixture is what a case runs on.
type Fixture struct {
	Graph    *ops.Graph
	Inputs   *ops.Inputs
	Capacity ops.Capacity
	// First starts histories and saves most of them. Second, on other rows, continues some.
	First, Second ops.Batch
}

// shape lays out a case's batches.
type shape struct {
	lengths []int32 // of the first batch's windows
	// second lacks only its windows' starts. It may load slots 0 and 1 and save slot 2.
	second ops.Batch
}

// The columns of every case's inputs.
const (
	rowColumn    = iota // the row's own number
	singleColumn        // one id or none
	listColumn          // up to three ids
)

const (
	// idCount bounds the ids of singleColumn and listColumn. The last one never occurs.
	idCount      = 8
	featureWidth = 19
)

func (s shape) fixture(build recipe) *Fixture {
	f := &Fixture{Graph: &ops.Graph{}, Second: slices.Clone(s.second)}
	for i, length := range s.lengths {
		f.First = append(f.First, ops.Window{Len: length, Slot: int32(i), Save: i%4 != 3})
	}
	f.Capacity = ops.Capacity{Windows: max(len(f.First), len(f.Second), 2), Slots: len(f.First) + 2}

	// Windows lie in the inputs out of order, with a row between them that no batch holds.
	rows := 1
	for _, batch := range []ops.Batch{f.Second, f.First} {
		for i, w := range slices.Backward(batch) {
			batch[i].Start = int32(rows)
			rows += int(w.Len) + 1
			f.Capacity.WindowLen = max(f.Capacity.WindowLen, int(w.Len))
		}
	}
	rows-- // so that one window ends where the inputs do
	f.Inputs = randomInputs(rows)

	b := builder{Graph: f.Graph, rows: rows}
	b.linear("logit", 1, ops.Identity, build(b))
	for i, p := range f.Graph.Params {
		p.RateScale, p.DecayScale = []float32{1, 0.5, 2}[i%3], []float32{1, 3, 0, 0.5}[i%4]
	}
	return f
}

func randomInputs(rows int) *ops.Inputs {
	rng := rand.New(rand.NewPCG(1, uint64(rows)))
	in := &ops.Inputs{Columns: []ops.Column{
		rowColumn:    {},
		singleColumn: {},
		listColumn:   {Start: []int32{0, 1, 3, 6, 6, 7, 10}, Members: []int32{0, 0, 1, 1, 2, 5, 3, 2, 4, 6}},
	}}
	var numbers []int16
	for row := range rows {
		in.Outcomes = append(in.Outcomes, uint8(rng.IntN(2)))
		keys := []int32{rowColumn: int32(row), singleColumn: rng.Int32N(idCount) - 1, listColumn: rng.Int32N(7) - 1}
		for column, key := range keys {
			in.Columns[column].Keys = append(in.Columns[column].Keys, key)
		}
		for range featureWidth {
			numbers = append(numbers, int16(rng.NormFloat64()/ops.FeatureUnit))
		}
	}
	// One column and every third feature find their rows through a list, as those that folds share do.
	places := make([]int32, rows)
	var reversed []int16
	for row := range places {
		places[row] = int32(rows - 1 - row)
		reversed = append(reversed, numbers[int(places[row])*featureWidth:][:featureWidth]...)
	}
	slices.Reverse(in.Columns[singleColumn].Keys)
	in.Columns[singleColumn].Places = places
	for column := range featureWidth {
		in.Features = append(in.Features, ops.Feature{Values: numbers, Stride: featureWidth, Offset: column})
		if column%3 == 2 {
			in.Features[column].Values, in.Features[column].Places = reversed, places
		}
	}
	return in
}
