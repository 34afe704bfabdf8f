package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"cldkt-gpu/ops"
)

// part is a stretch of a buffer that must agree by itself, so that a large one cannot hide it.
type part struct {
	name     string
	from, to int
}

// parts splits a buffer by parameter, or by slot and node.
func parts(graph *ops.Graph, s sighting) (list []part) {
	switch s.kind {
	case logits, loss:
		return []part{{s.name, 0, len(s.values)}}
	case state:
		for slot := 0; slot < len(s.values); slot += graph.StateWidth {
			end := graph.StateWidth
			for _, node := range slices.Backward(graph.Nodes) {
				if node.State < end {
					name := fmt.Sprintf("%s, slot %d of node %d (%T)", s.name, slot/graph.StateWidth, node.ID, node.Op)
					list = append(list, part{name, slot + node.State, slot + end})
				}
				end = node.State
			}
		}
	default:
		for _, p := range graph.Params {
			list = append(list, part{s.name + ", " + p.Name, p.Offset, p.Offset + p.Len()})
		}
	}
	return list
}

// compare returns the worst errors and the first disagreement.
func compare(graph *ops.Graph, got, want *transcript) (result Result, fault error) {
	worst := map[kind]*float64{
		logits: &result.Logits, loss: &result.Loss, gradients: &result.Gradients,
		state: &result.State, weights: &result.Steps, moments: &result.Steps,
	}
	for i, wanted := range want.sightings {
		values, whole := got.sightings[i].values, norm(wanted.values)
		for _, part := range parts(graph, wanted) {
			relative := relativeError(values, wanted, part, whole)
			*worst[wanted.kind] = max(*worst[wanted.kind], relative)
			if relative > Tolerance {
				fault = cmp.Or(fault, fmt.Errorf("%s: relative error %.3g is over %g", part.name, relative, Tolerance))
			}
		}
		for j, fixed := range wanted.fixed {
			if fixed && values[j] != wanted.before[j] {
				fault = cmp.Or(fault, fmt.Errorf("%s: element %d must stay %g but is %g", wanted.name, j,
					wanted.before[j], values[j]))
			}
		}
	}
	return result, fault
}

// relativeError is never NaN. whole is the norm of the buffer that the part lies in.
func relativeError(got []float32, want sighting, p part, whole float64) float64 {
	wanted := want.values[p.from:p.to]
	miss, scale := distance(got[p.from:p.to], wanted), norm(wanted)
	switch {
	case want.kind == weights:
		// Judge the change, which is far smaller than the weights, less what storing them rounds off.
		const rounding = 7 * 0x1p-24 // twice in each of three steps, and once in the oracle
		miss, scale = max(miss-rounding*scale, 0), distance(wanted, want.before[p.from:p.to])
	case scale < 1e-12*whole:
		// A true zero has no size of its own to measure against.
		scale = 1e-3 * whole
	}
	if miss == 0 {
		return 0
	}
	if math.IsNaN(miss / scale) {
		return math.Inf(1)
	}
	return miss / scale
}

func norm(values []float32) float64 { return distance(values, make([]float32, len(values))) }

func distance(a, b []float32) float64 {
	var squares float64
	for i := range a {
		difference := float64(a[i]) - float64(b[i])
		squares += difference * difference
	}
	return math.Sqrt(squares)
}

func sameBits(first, second *transcript) error {
	same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
	for i, s := range first.sightings {
		if !slices.EqualFunc(s.values, second.sightings[i].values, same) {
			return fmt.Errorf("%s: a second run gave other bits", s.name)
		}
	}
	return nil
}
