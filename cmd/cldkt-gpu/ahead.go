package main

import (
	"fmt"
	"io"

	"cldkt-gpu/assess"

	"github.com/urfave/cli/v2"
)

func aheadFlag() cli.Flag {
	return textFlag("ahead",
		"also predict the last `N` scored answers of each learner, or a share such as 50%, with their outcomes hidden")
}

// readHorizon returns nil unless --ahead is given.
func readHorizon(c *cli.Context) (*assess.Horizon, error) {
	if !c.IsSet("ahead") {
		return nil, nil
	}
	horizon, err := assess.ParseHorizon(c.String("ahead"))
	return &horizon, err
}

func printAhead(w io.Writer, a *assess.Ahead) {
	if a == nil {
		return
	}
	fmt.Fprintf(w, "with the outcomes hidden of %v, %d in all:\n", a.Horizon, a.OneStep.Answers)
	fmt.Fprintf(w, "  AUC %v non-accumulative and %v accumulative, against %v with nothing hidden\n",
		a.NonAccumulative.AUC, a.Accumulative.AUC, a.OneStep.AUC)
}
