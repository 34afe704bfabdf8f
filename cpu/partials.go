package cpu

import (
	"sync/atomic"

	"cldkt-gpu/cpu/simd"
)

// partials holds the shards' gradients of the dense parameters, which are added up in the shards' order.
//
// A shard that ends in its turn is added to the first at once, while it is in cache, and its worker keeps the same
// buffer. One that ends early waits for the update. The sum has the same bits either way.
type partials struct {
	byShard [][]float32
	// added counts the shards whose sum the first buffer holds.
	added atomic.Int64
}

// hand takes a shard's gradients, and returns a buffer of zeros for the next.
func (p *partials) hand(set *simd.Set, shard int, gradients []float32) []float32 {
	inTurn := p.added.Load() == int64(shard)
	if inTurn && shard > 0 && len(gradients) > 0 {
		set.Drain(1, len(gradients), simd.Flat(p.byShard[0]), simd.Flat(gradients))
	} else {
		p.byShard[shard], gradients = gradients, p.byShard[shard]
	}
	if inTurn {
		p.added.Add(1)
	}
	return gradients
}

// drain adds a stretch of so many shards' gradients to sum, and clears it.
func (p *partials) drain(set *simd.Set, shards int, sum []float32, from int) {
	added := int(p.added.Load())
	for shard, gradients := range p.byShard[:shards] {
		if shard == 0 || shard >= added {
			set.Drain(1, len(sum), simd.Flat(sum), simd.Flat(gradients[from:]))
		}
	}
}
