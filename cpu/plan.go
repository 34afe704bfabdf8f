package cpu

import (
	"cmp"
	"slices"

	"cldkt-gpu/ops"
)

// grain sizes passes. One takes windows until it has a share of the rows that are left, within bounds. Passes
// so shrink toward a batch's end, and the cores finish together.
type grain struct{ share, minRows, maxRows int }

// An LSTM steps a pass's windows as the rows of one product, which is slow with one or two. It gets coarse passes.
var fine, coarse = grain{10, 32, 128}, grain{4, 64, 512}

// maxShards bounds the partial gradients of a step. Shard i runs passes i, i+maxShards, and so on.
const maxShards = 32

// pass is the windows that one worker takes through the tape together.
type pass struct {
	windows  []ops.Window
	rows     int
	firstRow int // within the batch
	loss     float64
}

// plan is a batch cut into passes, longest first.
type plan struct {
	grain
	windows []ops.Window
	passes  []pass
	// The most that one pass holds.
	passRows, passWindows int
}

func newPlan(graph *ops.Graph, c ops.Capacity) plan {
	g := fine
	for _, node := range graph.Nodes {
		if _, is := node.Op.(ops.LSTM); is {
			g = coarse
		}
	}
	return plan{
		grain:       g,
		windows:     make([]ops.Window, 0, c.Windows),
		passes:      make([]pass, 0, c.Windows),
		passRows:    min(c.Windows*c.WindowLen, max(c.WindowLen, 2*g.maxRows)),
		passWindows: min(c.Windows, g.maxRows),
	}
}

func (p *plan) cut(batch ops.Batch) {
	p.windows = append(p.windows[:0], batch...)
	p.passes = p.passes[:0]
	slices.SortStableFunc(p.windows, func(a, b ops.Window) int { return cmp.Compare(b.Len, a.Len) })
	total := batch.Rows()
	for left, done := p.windows, 0; len(left) > 0; {
		wanted := min(max((total-done)/p.share, p.minRows), p.maxRows)
		taken, rows := 0, 0
		for ; taken < len(left) && rows < wanted; taken++ {
			rows += int(left[taken].Len)
		}
		p.passes = append(p.passes, pass{windows: left[:taken], rows: rows, firstRow: done})
		left = left[taken:]
		done += rows
	}
}

func (p *plan) shards() int { return min(len(p.passes), maxShards) }

// eachWindow yields the windows, each with its first row within the pass.
func (p *pass) eachWindow(yield func(int, ops.Window) bool) {
	row := 0
	for _, window := range p.windows {
		if !yield(row, window) {
			return
		}
		row += int(window.Len)
	}
}

// eachRow yields every row within the pass, with its row in the inputs.
func (p *pass) eachRow(yield func(row, input int) bool) {
	for first, window := range p.eachWindow {
		for t := range int(window.Len) {
			if !yield(first+t, int(window.Start)+t) {
				return
			}
		}
	}
}
