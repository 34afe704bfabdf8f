package cpu

import (
	"cmp"
	"slices"

	"cldkt-gpu/ops"
)

// A pass takes windows until it has a share of the rows that are left, within these bounds. Passes so
// shrink toward a batch's end, and the cores finish together.
const (
	passShare   = 10
	minPassRows = 32
	maxPassRows = 128
)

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
	windows []ops.Window
	passes  []pass
	// The most that one pass holds.
	passRows, passWindows int
}

func newPlan(c ops.Capacity) plan {
	return plan{
		windows:     make([]ops.Window, 0, c.Windows),
		passes:      make([]pass, 0, c.Windows),
		passRows:    min(c.Windows*c.WindowLen, max(c.WindowLen, 2*maxPassRows)),
		passWindows: min(c.Windows, maxPassRows),
	}
}

func (p *plan) cut(batch ops.Batch) {
	p.windows, p.passes = append(p.windows[:0], batch...), p.passes[:0]
	slices.SortStableFunc(p.windows, func(a, b ops.Window) int { return cmp.Compare(b.Len, a.Len) })
	total := batch.Rows()
	for left, done := p.windows, 0; len(left) > 0; {
		wanted := min(max((total-done)/passShare, minPassRows), maxPassRows)
		taken, rows := 0, 0
		for ; taken < len(left) && rows < wanted; taken++ {
			rows += int(left[taken].Len)
		}
		p.passes = append(p.passes, pass{windows: left[:taken], rows: rows, firstRow: done})
		left, done = left[taken:], done+rows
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
