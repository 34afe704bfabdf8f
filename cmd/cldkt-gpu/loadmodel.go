package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// loadModel opens the DIR of a command that applies a trained model.
func loadModel(c *cli.Context) (*model.Model, error) {
	if !c.Args().Present() {
		return nil, fmt.Errorf("name the run's folder: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	m, err := model.Load(c.Args().First())
	if err == nil && m.Training.Interrupted {
		say(c, aNote, "%s", model.InterruptedNote())
	}
	return m, err
}

// readModelAndData opens the command's DATA too. Only a model of the demo may go without.
func readModelAndData(c *cli.Context, keepUnanswered bool) (*model.Model, *data.Log, error) {
	m, err := loadModel(c)
	if err != nil {
		return nil, nil, err
	}
	if c.NArg() == 1 && !c.IsSet("store") {
		if demo, err := data.Demo(data.Options{Trained: &m.Data}); err != nil ||
			demo.Summary.Checksum != m.Data.Checksum {
			return nil, nil, fmt.Errorf("name a log, as the model was not trained on the built-in demo: %s %s DATA",
				c.Command.HelpName, c.Args().First())
		}
	}
	log, err := readDataFor(c, m, c.Args().Tail(), keepUnanswered)
	return m, log, err
}

// readWithDevice is readModelAndData with a device to score on.
func readWithDevice(c *cli.Context, keepUnanswered bool) (*model.Model, *data.Log, ops.Backend, error) {
	pending, err := beginDevice(c, device.LongReadForScoring)
	if err != nil {
		return nil, nil, nil, err
	}
	m, log, err := readModelAndData(c, keepUnanswered)
	if err != nil {
		return nil, nil, nil, err
	}
	choice, err := chooseDevice(c, pending, m.ScoringWork(log))
	if err != nil {
		return nil, nil, nil, err
	}
	return m, log, choice.Backends[0], nil
}

// readForScoring also says what was read.
func readForScoring(c *cli.Context, keepUnanswered bool) (*model.Model, *data.Log, ops.Backend, error) {
	m, log, backend, err := readWithDevice(c, keepUnanswered)
	if err == nil {
		describeLog(c, log)
	}
	return m, log, backend, err
}

// readDataFor reads a log as the model's own was read, unless flags say otherwise.
func readDataFor(c *cli.Context, m *model.Model, paths []string, keepUnanswered bool) (*data.Log, error) {
	options, err := dataOptions(c)
	if err != nil {
		return nil, err
	}
	options.Trained, options.KeepUnanswered = &m.Data, keepUnanswered
	log, err := readData(c, paths, options)
	if err != nil {
		return nil, err
	}
	if err := checkKnown(c, m, log); err != nil {
		return nil, err
	}
	return log, writeOrigins(c, log)
}

// checkKnown says how much of a log is new to the model.
func checkKnown(c *cli.Context, m *model.Model, log *data.Log) error {
	note, err := m.Novelty(log, c.Bool("allow-unknown"))
	if note != "" {
		say(c, aNote, "%s", note)
	}
	return err
}

func includeFittedFlag() cli.Flag {
	return switchFlag("include-fitted", "also score the answers that the model was fitted on, which flatters it")
}
