//go:build gpu

package gpu

import (
	"testing"

	"cldkt-gpu/internal/conformance"
	"cldkt-gpu/internal/reference"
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
