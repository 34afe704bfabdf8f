//go:build gpu

package gpu

import (
	"cmp"
	"testing"

	"cldkt-gpu/gpu/emulator"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
)

// card returns the first card, real or emulated.
func card(t testing.TB) *Backend {
	t.Helper()
	if _, err := Count(); err != nil {
		t.Skipf("%v: `make test-cuda` runs this on the emulator", err)
	}
	backend, err := New(0)
	must(t, err)
	t.Cleanup(func() { must(t, releaseIdle(backend)) })
	return backend
}

// sanitized returns the first card, with each buffer allocated by itself.
func sanitized(t testing.TB) *Backend {
	t.Helper()
	backend := card(t)
	backend.card.separate, backend.host.separate = true, true
	return backend
}

func releaseIdle(b *Backend) error {
	err := b.inContext(func() error { return cmp.Or(b.residents.evict(), b.card.releaseIdle(), b.host.releaseIdle()) })
	if err != nil {
		return b.failure(err)
	}
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	backend := sanitized(t)
	for _, c := range conformance.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			result, err := conformance.Check(c, backend, reference.New())
			must(t, err)
			t.Logf("%+v", result)
		})
	}
}

// Weights' gradients are summed in the same order on a card of any size.
func TestSameBitsOnAnyNumberOfProcessors(t *testing.T) {
	gradient := func() []float32 {
		f := caseNamed(t, "linear/long-window").Fixture()
		s, values := training(t, card(t), f), make([]float32, f.Graph.Size)
		must(t, cmp.Or(s.Differentiate(f.First, someUpdate), s.Read(ops.Gradients, values)))
		return values
	}
	want := gradient()
	emulator.Set(t, "processors", 1)
	expectClose(t, gradient(), want, 0)
}

// With one multiprocessor, grids are capped and their blocks must loop.
func TestSmallCard(t *testing.T) {
	emulator.Set(t, "processors", 1)
	_, err := conformance.Check(caseNamed(t, "gather/256"), sanitized(t), reference.New())
	must(t, err)
}
