package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/cpu"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/model/wholegraph"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/ops/reference"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check this machine's back ends against the float64 reference",
		ArgsUsage: "[CASE...]",
		Description: examples(
			"cldkt-gpu verify", "every GPU, and the CPU on each of its instruction sets",
			"cldkt-gpu verify --device cuda", "the GPUs alone, failing if there is none",
			"cldkt-gpu verify scan model/quick", "only the cases whose names start so"),
		Flags:  append(deviceFlags(), jsonFlag()),
		Action: runVerify,
	}
}

// verdict is how one back end fared on the cases.
type verdict struct {
	Name   string `json:"name"`
	Cases  int    `json:"cases"`
	Passed int    `json:"passed"`
	// Errors holds the worst of each kind.
	Errors   conformance.Result `json:"worst_relative_errors"`
	Failures []string           `json:"failures,omitempty"`

	backend ops.Backend
}

func runVerify(c *cli.Context) error {
	cases, err := casesNamed(c.Args().Slice())
	if err != nil {
		return err
	}
	verdicts, err := backendsToVerify(c)
	if err != nil {
		return err
	}
	return verify(c, cases, verdicts)
}

func casesNamed(prefixes []string) ([]conformance.Case, error) {
	whole, err := wholegraph.Cases(model.Default)
	if err != nil {
		return nil, err
	}
	all := append(conformance.Cases(), whole...)
	if len(prefixes) == 0 {
		return all, nil
	}
	var picked []conformance.Case
	for _, prefix := range prefixes {
		matches := slices.DeleteFunc(slices.Clone(all), func(c conformance.Case) bool {
			return !strings.HasPrefix(c.Name, prefix)
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("no case's name starts with %q", prefix)
		}
		picked = append(picked, matches...)
	}
	return picked, nil
}

// backendsToVerify skips the quick check that device.Choose makes, as a GPU that fails it is the
// one to report.
func backendsToVerify(c *cli.Context) (verdicts []*verdict, err error) {
	spec := strings.ToLower(c.String("device"))
	if spec == "auto" || spec == "cpu" {
		for _, backend := range cpu.Variants(c.Int("threads")) {
			verdicts = append(verdicts, &verdict{Name: fmt.Sprintf("cpu (%s)", backend.InstructionSet()),
				backend: backend})
		}
	}
	if spec == "cpu" {
		return verdicts, nil
	}
	cards, err := device.Cards(spec)
	if err != nil && spec != "auto" {
		return nil, fmt.Errorf("cannot use --device %s: %w", spec, err)
	}
	if err != nil {
		say(c, aboutProgress, "GPUs left unchecked: %v", err)
	}
	for _, card := range cards {
		verdicts = append(verdicts, &verdict{Name: card.Name(), backend: card})
	}
	return verdicts, nil
}

func verify(c *cli.Context, cases []conformance.Case, verdicts []*verdict) error {
	var failed []string
	for _, v := range verdicts {
		say(c, aboutProgress, "checking %s on %d cases", v.Name, len(cases))
		v.judge(cases)
		if v.Passed < v.Cases {
			failed = append(failed, v.Name)
		}
	}
	var err error
	if c.Bool("json") {
		err = printJSON(c, map[string]any{"ok": failed == nil, "tolerance": conformance.Tolerance,
			"backends": verdicts})
	} else {
		err = printVerdicts(c.App.Writer, verdicts)
	}
	if err == nil && failed != nil {
		return fmt.Errorf("verification failed on %s", strings.Join(failed, " and "))
	}
	return err
}

func (v *verdict) judge(cases []conformance.Case) {
	for _, c := range cases {
		result, err := conformance.Check(c, v.backend, reference.New())
		v.Cases++
		v.Errors = v.Errors.Max(result)
		if err != nil {
			v.Failures = append(v.Failures, err.Error())
		} else {
			v.Passed++
		}
	}
}

func printVerdicts(w io.Writer, verdicts []*verdict) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "back end\tpassed\tlogits\tloss\tgradients\tstate\tsteps")
	for _, v := range verdicts {
		e := v.Errors
		fmt.Fprintf(table, "%s\t%d/%d\t%.1e\t%.1e\t%.1e\t%.1e\t%.1e\n", v.Name, v.Passed, v.Cases, e.Logits, e.Loss,
			e.Gradients, e.State, e.Steps)
	}
	fmt.Fprintf(table, "Figures are the worst relative errors against the float64 reference; up to %.0e passes.\n",
		conformance.Tolerance)
	for _, v := range verdicts {
		for _, failure := range v.Failures {
			fmt.Fprintf(table, "FAILED %s: %s\n", v.Name, failure)
		}
	}
	return table.Flush()
}
