// Package cpu runs graphs on the processor's vector units.
//
// A batch is cut into passes of a few windows. One core takes a pass through the whole tape, forward
// and back, while its activations are in cache. The cut depends on the batch alone and partial
// gradients are added in a fixed order, so the thread count never changes a result.
//
// To add an operation, write a kernel in a file of its own and name it in newKernel.
package cpu

import (
	"runtime"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// Backend is the CPU with one instruction set.
type Backend struct {
	set     *simd.Set
	threads int
}

// New returns the fastest back end that this processor runs. Each session uses the given number of
// threads, or every core for 0.
func New(threads int) ops.Backend { return Variants(threads)[0] }

// Variants returns a back end for each instruction set that this processor runs, fastest first.
func Variants(threads int) []*Backend {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	var variants []*Backend
	for _, set := range simd.Available() {
		variants = append(variants, &Backend{set, threads})
	}
	return variants
}

// Name implements ops.Backend.
func (*Backend) Name() string { return "cpu" }

// InstructionSet is "avx512", "avx2", "neon" or "go".
func (b *Backend) InstructionSet() string { return b.set.Name }

// Threads is the number of threads that a session uses.
func (b *Backend) Threads() int { return b.threads }
