package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/live"
)

func aheadFlag() cli.Flag {
	return &cli.StringFlag{Name: "ahead", Usage: "also predict the last `N` scored answers of each learner, or a share such as 50%, with their outcomes hidden"}
}

// readHorizon returns nil unless --ahead is given.
func readHorizon(c *cli.Context) (*live.Horizon, error) {
	text := c.String("ahead")
	if share, is := parseShare(text); is && share > 0 && share <= 1 {
		return &live.Horizon{Share: share}, nil
	}
	if steps, err := strconv.Atoi(text); err == nil && steps > 0 {
		return &live.Horizon{Steps: steps}, nil
	}
	if c.IsSet("ahead") {
		return nil, fmt.Errorf("--ahead must be a number of answers such as 10, or a share such as 50%%, not %q", text)
	}
	return nil, nil
}

func printAhead(w io.Writer, a *live.Ahead) {
	if a == nil {
		return
	}
	fmt.Fprintf(w, "with the outcomes hidden of %v, %d in all:\n", a.Horizon, a.OneStep.Answers)
	fmt.Fprintf(w, "  AUC %v non-accumulative and %v accumulative, against %v with nothing hidden\n", a.NonAccumulative.AUC, a.Accumulative.AUC, a.OneStep.AUC)
}
