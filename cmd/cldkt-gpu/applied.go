package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

// loadModel opens the DIR of a command that applies a trained model.
func loadModel(c *cli.Context) (*model.Model, error) {
	if !c.Args().Present() {
		return nil, fmt.Errorf("name the run's folder: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	m, err := model.Load(c.Args().First())
	if err == nil && m.Training.Interrupted {
		fmt.Fprintln(c.App.ErrWriter, "note:", model.InterruptedNote)
	}
	return m, err
}

// readModelAndData opens the command's DATA too. Only a model of the demo may go without.
func readModelAndData(c *cli.Context, keepUnanswered bool) (*model.Model, *data.Log, error) {
	m, err := loadModel(c)
	if err != nil {
		return nil, nil, err
	}
	if c.NArg() == 1 {
		if demo, err := data.Demo(data.Options{Trained: &m.Data}); err != nil || demo.Summary.Checksum != m.Data.Checksum {
			return nil, nil, fmt.Errorf("name a log, as the model was not trained on the built-in demo: %s %s DATA", c.Command.HelpName, c.Args().First())
		}
	}
	log, err := readDataFor(c, m, c.Args().Tail(), keepUnanswered)
	return m, log, err
}

// readDataFor reads a log as the model's own was read, unless flags say otherwise.
func readDataFor(c *cli.Context, m *model.Model, paths []string, keepUnanswered bool) (*data.Log, error) {
	options, err := dataOptions(c)
	if err != nil {
		return nil, err
	}
	options.Trained, options.KeepUnanswered = &m.Data, keepUnanswered
	return readData(paths, options)
}

// describeLog says what was read, and which skills may be spelled otherwise than in training.
func describeLog(c *cli.Context, m *model.Model, log *data.Log) {
	fmt.Fprintln(c.App.ErrWriter, "data:", log.Summary.Short())
	unknown := m.Skills.Unknown(log.Skills)
	if len(unknown) > 0 {
		fmt.Fprintf(c.App.ErrWriter, "note: the model does not know %d of the log's %d skills, such as %q, and takes them as average\n",
			len(unknown), len(log.Skills), unknown[0])
	}
}

// refuseToReplaceInput guards the DIR and DATA of a command from its output.
func refuseToReplaceInput(c *cli.Context, out string) error {
	if existing, err := os.Stat(out); err == nil && !existing.IsDir() {
		for _, path := range append(c.Args().Slice(), filepath.Join(c.Args().First(), model.FileName)) {
			if input, err := os.Stat(path); err == nil && os.SameFile(existing, input) {
				return fmt.Errorf("%s is an input of this command; write to another file", out)
			}
		}
	}
	return nil
}

func includeFittedFlag() cli.Flag {
	return &cli.BoolFlag{Name: "include-fitted", Usage: "also score the answers that the model was fitted on, which flatters it"}
}
