//go:build gpu

package gpu

import (
	"testing"

	"cldkt-gpu/gpu/emulator"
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
	return backend
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	backend := card(t)
	for _, c := range conformance.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			result, err := conformance.Check(c, backend, reference.New())
			must(t, err)
			t.Logf("%+v", result)
		})
	}
}

// With one multiprocessor, grids are capped and their blocks must loop.
func TestSmallCard(t *testing.T) {
	emulator.Set(t, "processors", 1)
	for _, name := range []string{"gather/256", "linear/long-window"} {
		_, err := conformance.Check(caseNamed(t, name), card(t), reference.New())
		must(t, err)
	}
}
