//go:build gpu

package gpu

import (
	"runtime"
	"slices"
	"testing"

	"cldkt-gpu/gpu/emulator"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

// withLargeData returns a fixture whose features take so many more bytes.
func withLargeData(bytes int) *conformance.Fixture {
	f := conformance.Quick().Fixture()
	values := append(slices.Clone(f.Inputs.Features[0].Values), make([]int16, bytes/2)...)
	for i := range f.Inputs.Features {
		f.Inputs.Features[i].Values = values
	}
	return f
}

// predictOnce opens a session and closes it, and says how many bytes that uploaded.
func predictOnce(t *testing.T, backend *Backend, f *conformance.Fixture) (logits []float32, uploaded int) {
	t.Helper()
	before := emulator.Get("pageable bytes up")
	s := training(t, backend, f)
	logits = make([]float32, len(f.Inputs.Outcomes))
	must(t, s.Predict([]ops.Batch{f.First}, logits))
	must(t, s.Close())
	return logits, emulator.Get("pageable bytes up") - before
}

func TestDataStaysOnTheCardWhileTheHostHasIt(t *testing.T) {
	emulator.Require(t)
	const size = 1 << 20
	backend, f := card(t), withLargeData(size)
	want, first := predictOnce(t, backend, f)
	got, second := predictOnce(t, backend, f)
	expectClose(t, got, want, 0)
	if first < size || second > size/4 {
		t.Errorf("the first session uploaded %d bytes, and the second %d", first, second)
	}
	f.Inputs.Features = nil
	runtime.GC()
	predictOnce(t, backend, withLargeData(0))
	if held := backend.residents.idleBytes(); held >= size {
		t.Errorf("the card still holds %d bytes", held)
	}
}

func TestIdleDataMakesWay(t *testing.T) {
	const room = 8 << 20
	emulator.Set(t, "memory", emulator.Get("allocated")+room)
	backend := card(t)
	want, _ := predictOnce(t, backend, withLargeData(0))
	var parts []*conformance.Fixture
	for range 6 {
		parts = append(parts, withLargeData(room/4))
	}
	for _, part := range slices.Concat(parts, parts) {
		got, _ := predictOnce(t, backend, part)
		expectClose(t, got, want, 0)
	}
	large := withLargeData(0)
	for backend.Needs(large.Graph, large.Inputs, large.Capacity) < room*3/4 {
		large.Capacity.Training = true
		large.Capacity.WindowLen++
	}
	got, _ := predictOnce(t, backend, large)
	expectClose(t, got, want, 1e-6)
	runtime.KeepAlive(parts)
}

func TestDataTooLargeForTheCardIsReadFromTheHost(t *testing.T) {
	const room = 4 << 20
	emulator.Set(t, "memory", emulator.Get("allocated")+room)
	backend := card(t)
	want, _ := predictOnce(t, backend, withLargeData(0))
	large := withLargeData(2 * room)
	first := training(t, backend, large)
	pinned := emulator.Get("pinned")
	got, uploaded := predictOnce(t, backend, large)
	expectClose(t, got, want, 0)
	if more := emulator.Get("pinned") - pinned; uploaded > room || more > room {
		t.Errorf("a second session sent %d bytes to the card, and pinned %d", uploaded, more)
	}
	must(t, first.Close())
	if backend.residents.idleBytes() > room {
		t.Error("the pinned copy outlived its sessions")
	}
}
