package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
)

// measureMastery returns nil unless --mastery is given.
func measureMastery(c *cli.Context, m *model.Model, selected model.Selection) (*live.Behaviour, error) {
	if !c.Bool("mastery") {
		return nil, nil
	}
	tracing, err := live.ForMastery(m)
	if err != nil {
		return nil, err
	}
	behaviour, err := tracing.Measure(selected)
	return &behaviour, err
}

func printBehaviour(w io.Writer, b *live.Behaviour, protocol data.Protocol) {
	if b == nil {
		return
	}
	fmt.Fprintf(w, "mastery rises after %.1f%% of %d right answers, and falls after %.1f%% of %d wrong ones\n", 100*b.Rises, b.Rights, 100*b.Falls, b.Wrongs)
	fmt.Fprintf(w, "AUC of mastery before the answer %s (protocol %s)\n", b.AUC, protocol)
	for i, away := range b.Away {
		if i == 0 {
			fmt.Fprintln(w, "mean mastery by time away:")
		}
		fmt.Fprintf(w, "  %-9s %.3f\n", away.Name, away.Mastery)
	}
}
