package main

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/cpu"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

func TestVerifyPassesOnEveryInstructionSet(t *testing.T) {
	if out := stdoutOf(t, "verify", "model/", "--device", "cpu"); strings.Count(out, " 4/4 ") != len(cpu.Variants(1)) {
		t.Errorf("got\n%s", out)
	}
}

func TestVerifyRefusesWhatItCannotCheck(t *testing.T) {
	expectRefusal(t, `no case's name starts with "scna"`, "verify", "scna")
	expectRefusal(t, "cannot use --device cuda:99", "verify", "--device", "cuda:99")
	expectRefusal(t, "must be auto, cpu, cuda or cuda:N", "verify", "--device", "tpu")
}

// nanLoss is a back end whose loss is never a number.
type nanLoss struct {
	ops.Backend
	ops.Session
}

func (b nanLoss) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (_ ops.Session, err error) {
	b.Session, err = b.Backend.Open(graph, inputs, capacity)
	return b, err
}

func (nanLoss) TakeLoss() (float64, error) { return math.NaN(), nil }

func TestVerifyReportsAFaultyBackend(t *testing.T) {
	var out bytes.Buffer
	app := &cli.App{Flags: []cli.Flag{jsonFlag()}, Writer: &out, ErrWriter: io.Discard,
		Action: func(c *cli.Context) error {
			return verify(c, []conformance.Case{conformance.Quick()}, []*verdict{
				{Name: "faulty", backend: nanLoss{Backend: cpu.New(1)}},
				{Name: "sound", backend: cpu.New(1)},
			})
		}}
	if err := app.Run([]string{"verify", "--json"}); err == nil || err.Error() != "verification failed on faulty" {
		t.Errorf("got %v", err)
	}
	report := struct {
		OK       bool
		Backends []verdict
	}{OK: true}
	if err := json.Unmarshal(out.Bytes(), &report); err != nil {
		t.Fatal(err)
	}
	if report.OK || len(report.Backends[0].Failures) != 1 || report.Backends[1].Passed != 1 {
		t.Errorf("got %s", &out)
	}
}
