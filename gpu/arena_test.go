//go:build gpu

package gpu

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/emulator"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

// madeUp is a source of so many bytes, at addresses that it never reuses.
func madeUp(bytes int) source {
	next := cu.DevicePtr(bufferAlignment)
	return source{
		least: 1 << 14, most: 1 << 16,
		allocate: func(size int) (region, error) {
			bytes -= size
			if bytes < 0 {
				return region{}, cu.OutOfMemory
			}
			next += cu.DevicePtr(size)
			return region{at: next - cu.DevicePtr(size), bytes: size}, nil
		},
		release: func(r region) error { bytes += r.bytes; return nil },
		room:    func() (int, error) { return bytes, nil },
	}
}

func TestArenaNeverOverlapsOrLosesMemory(t *testing.T) {
	const total = 1 << 18
	rng, a := rand.New(rand.NewPCG(1, 2)), &arena{source: madeUp(total)}
	var held [8][]piece
	refusals := 0
	for range 3000 {
		owner := rng.IntN(len(held))
		must(t, a.give(held[owner]))
		sizes := make([]int, rng.IntN(12))
		for i := range sizes {
			sizes[i] = 1 + rng.IntN(1<<rng.IntN(17))
		}
		var err error
		if held[owner], err = a.take(sizes); errors.As(err, new(tooLarge)) {
			refusals++
		} else if err != nil || !slices.EqualFunc(held[owner], sizes, func(p piece, size int) bool {
			return p.bytes == size
		}) {
			t.Fatalf("asked for %v, and got %v and %v", sizes, held[owner], err)
		}

		all := slices.Concat(held[:]...)
		slices.SortFunc(all, func(p, q piece) int { return int(p.at) - int(q.at) })
		end, used := 0, 0
		for _, p := range all {
			if int(p.at) < max(end, int(p.slab.at)) || p.at%bufferAlignment != 0 ||
				int(p.at)+p.bytes > int(p.slab.at)+p.slab.bytes {
				t.Fatalf("%+v is misplaced, after a piece that ends at %d", p.region, end)
			}
			end, used = int(p.at)+p.bytes, used+roundUp(p.bytes, bufferAlignment)
		}
		if free, _ := a.free(); free != total-used {
			t.Fatalf("%d bytes are free, want %d", free, total-used)
		}
	}
	if refusals == 0 {
		t.Error("the arena was never full")
	}
	must(t, a.give(slices.Concat(held[:]...)))
	if _, err := a.take([]int{total}); err != nil {
		t.Errorf("with everything given back: %v", err)
	}
}

func TestAsManySessionsOpenAsFreeAndNeedsPromise(t *testing.T) {
	emulator.Set(t, "memory", emulator.Get("allocated")+40<<20)
	backend, f := card(t), conformance.Quick().Fixture()
	f.Capacity.Training, f.Capacity.WindowLen = true, 100
	free := func() int64 {
		bytes, err := backend.Free()
		must(t, err)
		return bytes
	}
	var needs int64
	expectCounts(t, map[string]int{"cuCtxSetCurrent": 0}, func() {
		needs = backend.Needs(f.Graph, f.Inputs, f.Capacity)
	})
	bare := backend.Needs(f.Graph, nil, f.Capacity)
	if bare <= 0 || bare >= needs {
		t.Errorf("a session needs %d bytes with no data, and %d with some", bare, needs)
	}
	before := free()
	var open []ops.Session
	for range (before - (needs - bare)) / bare {
		open = append(open, training(t, backend, f))
	}
	if taken := before - free(); len(open) < 3 || taken != int64(len(open)-1)*bare+needs {
		t.Errorf("%d sessions of %d bytes took %d", len(open), needs, taken)
	}
	expectCounts(t, map[string]int{"cuMemAlloc_v2": 0, "cuStreamCreate": 0}, func() {
		_, err := backend.Open(f.Graph, f.Inputs, f.Capacity)
		expectError(t, err, "this run needs")
	})
	for _, s := range open {
		must(t, s.Close())
	}
	if free() != before {
		t.Errorf("%d bytes are free again, of %d", free(), before)
	}
}
