package main

import (
	"fmt"
	"runtime"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/device"
)

const maxThreads = 1024

func threadsFlag() cli.Flag {
	return &cli.IntFlag{Name: "threads", Usage: "CPU threads", DefaultText: "every core"}
}

func deviceFlags() []cli.Flag {
	return []cli.Flag{&cli.StringFlag{Name: "device", Value: "auto", Usage: "auto, cpu or cuda[:N]"}, threadsFlag()}
}

// applyThreads runs before every command.
func applyThreads(c *cli.Context) error {
	threads := c.Int("threads")
	if threads < 0 || threads > maxThreads {
		return fmt.Errorf("--threads must be from 1 to %d, not %d", maxThreads, threads)
	}
	if threads > 0 {
		runtime.GOMAXPROCS(threads)
	}
	return nil
}

// chooseDevice says on stderr which device runs, and why.
func chooseDevice(c *cli.Context) (device.Choice, error) {
	choice, err := device.Choose(c.String("device"), c.Int("threads"))
	if err == nil {
		fmt.Fprintln(c.App.ErrWriter, "device:", choice.Reason)
	}
	return choice, err
}
