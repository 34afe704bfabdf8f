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

func countZeros(f *Fixture, s sighting) (zeros, all int) {
	filled := filledBy(f, s)
	for _, p := range filled {
		if !slices.ContainsFunc(s.values[p.from:p.to], func(value float32) bool { return value != 0 }) {
			zeros++
		}
	}
	return zeros, len(filled)
}

// filledBy lists the values of a sighting that its batches should have set. A node's state counts as one value,
// as it ends in padding.
func filledBy(f *Fixture, s sighting) (filled []part) {
	each := func(from, count int) {
		for i := from; i < from+count; i++ {
			filled = append(filled, part{from: i, to: i + 1})
		}
	}
	switch s.kind {
	case loss:
		each(0, 1)
	case logits:
		for _, w := range s.windows {
			each(int(w.Start), int(w.Len))
		}
	case state:
		return slices.DeleteFunc(parts(f.Graph, s), func(p part) bool {
			slot := int32(p.from / f.Graph.StateWidth)
			return !slices.ContainsFunc(s.windows, func(w ops.Window) bool { return w.Save && w.Slot == slot })
		})
	default:
		for _, p := range f.Graph.Params {
			if !p.Table {
				each(p.Offset, p.Len())
			}
			for row := range tableRowsRead(f, p, s.windows) {
				each(p.Offset+row*p.Cols, p.Cols)
			}
		}
	}
	return filled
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
