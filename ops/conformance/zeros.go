package conformance

import (
	"fmt"
	"slices"

	"cldkt-gpu/ops"
)

// requireSubstance refuses a case in which some kind of value is mostly zero in every batch. Any back end would
// agree on it, as it would on the gradient behind a layer that starts at zero. One batch alone may be so: the
// last row of a window, for one, passes no gradient to what it writes.
func requireSubstance(f *Fixture, t *transcript) error {
	shown := map[kind]bool{}
	for _, s := range t.sightings {
		zeros, all := countZeros(f, s)
		shown[s.kind] = shown[s.kind] || 2*zeros <= all
	}
	for _, s := range t.sightings {
		if !shown[s.kind] {
			zeros, all := countZeros(f, s)
			return fmt.Errorf("%s: %d of %d values are zero, so agreeing on them shows nothing", s.name, zeros, all)
		}
	}
	return nil
}

// countZeros goes through the values of a sighting that its batches should have set. A node's state counts as one
// value, as it ends in padding.
func countZeros(f *Fixture, s sighting) (zeros, all int) {
	countAsOne := func(values []float32) {
		all++
		if !slices.ContainsFunc(values, func(value float32) bool { return value != 0 }) {
			zeros++
		}
	}
	countEach := func(values []float32) {
		for i := range values {
			countAsOne(values[i : i+1])
		}
	}
	switch s.kind {
	case loss:
		countEach(s.values)
	case logits:
		for _, w := range s.windows {
			countEach(s.values[w.Start:][:w.Len])
		}
	case state:
		for _, p := range parts(f.Graph, s) {
			slot := int32(p.from / f.Graph.StateWidth)
			if slices.ContainsFunc(s.windows, func(w ops.Window) bool { return w.Save && w.Slot == slot }) {
				countAsOne(s.values[p.from:p.to])
			}
		}
	default:
		for _, p := range f.Graph.Params {
			if !p.Table {
				countEach(p.Of(s.values))
			}
			for row := range tableRowsRead(f, p, s.windows) {
				countEach(p.Of(s.values)[row*p.Cols:][:p.Cols])
			}
		}
	}
	return zeros, all
}

func tableRowsRead(f *Fixture, table *ops.Param, windows []ops.Window) map[int]bool {
	read := map[int]bool{}
	for _, node := range f.Graph.Nodes {
		op, gathers := node.Op.(ops.Gather)
		if !gathers || op.Table != table {
			continue
		}
		for _, w := range windows {
			for row := int(w.Start); row < int(w.Start+w.Len); row++ {
				for _, id := range f.Inputs.Columns[op.Column].IDs(row) {
					read[op.TableRow(id, f.Inputs.Outcomes[row])] = true
				}
			}
		}
	}
	return read
}
