package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/device"
	"cldkt-gpu/train/study"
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

// beginDevice comes before reading, so that a card can start meanwhile.
func beginDevice(c *cli.Context, longRead time.Duration) (*device.Pending, error) {
	return device.Begin(c.String("device"), c.Int("threads"), longRead)
}

// chooseDevice says on stderr which device does the work, and why.
func chooseDevice(c *cli.Context, pending *device.Pending, work float64) (device.Choice, error) {
	choice, err := pending.Choose(work)
	if err == nil {
		say(c, aboutDevice, "%s", choice.Reason)
	}
	return choice, err
}

func chooseDeviceToTrain(c *cli.Context, pending *device.Pending, runs []*study.Run) (device.Choice, error) {
	work, err := study.Work(runs)
	if err != nil {
		return device.Choice{}, err
	}
	return chooseDevice(c, pending, work)
}
