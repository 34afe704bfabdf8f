package device

import (
	"fmt"
	"strings"
	"testing"
)

// expect checks the back ends chosen, and a phrase of the reason or, with no back ends, of the error.
func expect(t *testing.T, spec, backends, phrase string) {
	t.Helper()
	choice, err := Choose(spec, 1)
	var names []string
	for _, backend := range choice.Backends {
		names = append(names, backend.Name())
	}
	said := choice.Reason
	if backends == "" {
		said = fmt.Sprint(err)
	}
	if strings.Join(names, " ") != backends || (err != nil) != (backends == "") || !strings.Contains(said, phrase) ||
		strings.Contains(said, "\n") {
		t.Errorf("%s gave %v, %q, %v; want %q and %q", spec, names, choice.Reason, err, backends, phrase)
	}
}

func TestSpecs(t *testing.T) {
	expect(t, "cpu", "cpu", "1 threads")
	expect(t, "CPU", "cpu", "1 threads")
	for _, spec := range []string{"", "gpu", "cuda:", "cuda:-1", "cuda:x", "cpu:0", "cuda:99999999999999999999"} {
		expect(t, spec, "", "must be auto, cpu, cuda or cuda:N")
	}
}
