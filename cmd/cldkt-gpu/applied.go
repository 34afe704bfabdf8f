package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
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

// readWithDevice is readModelAndData with a device to score on.
func readWithDevice(c *cli.Context, keepUnanswered bool) (*model.Model, *data.Log, ops.Backend, error) {
	pending, err := beginDevice(c, longReadForScoring)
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
	log, err := readData(paths, options)
	if err != nil {
		return nil, err
	}
	if err := checkKnown(c, m, log); err != nil {
		return nil, err
	}
	return log, writeOrigins(c, log)
}

// nearlyAll is the share of answers that a model must know nothing of for their log to be refused.
const nearlyAll = 0.9

// checkKnown says how much of a log is new to the model. Scores of a log that is nearly all new look
// like any others, and mean nothing.
func checkKnown(c *cli.Context, m *model.Model, log *data.Log) error {
	var shares []string
	known := func(what string, names []string, has func(string) bool, counts bool) []bool {
		isKnown, unknown := make([]bool, len(names)), []string{}
		for i, name := range names {
			if isKnown[i] = has(name); !isKnown[i] {
				unknown = append(unknown, name)
			}
		}
		if len(unknown) > 0 && counts {
			shares = append(shares, fmt.Sprintf("%d of the log's %d %s (%.3g%%), such as %.60q",
				len(unknown), len(names), what, 100*float64(len(unknown))/float64(len(names)), unknown[0]))
		}
		return isKnown
	}
	skills := known("skills", log.Skills, m.Skills.Has, !m.Data.ItemsAsSkills)
	items := known("items", log.Items, m.Items.Has, m.Data.Items > 0)
	if shares == nil || m.Accepts(log) != nil { // the command will refuse such a log for its own reason
		return nil
	}
	// A known item brings its own skills, so a log needs none.
	strange := 0
	for answer := range log.Len() {
		item := log.ItemOf(answer)
		if (item == data.None || !items[item]) && !slices.ContainsFunc(log.SkillsOf(answer), func(skill int32) bool { return skills[skill] }) &&
			(item != data.None && m.Data.Items > 0 || log.SkillSet[answer] != data.None) {
			strange++
		}
	}
	unknown := "the model does not know " + strings.Join(shares, ", nor ")
	if float64(strange) >= nearlyAll*float64(log.Len()) && !c.Bool("allow-unknown") {
		return fmt.Errorf("%s: check that the log is of the model's course and spells its ids alike, or give --allow-unknown to take them as average", unknown)
	}
	fmt.Fprintf(c.App.ErrWriter, "note: %s, and takes them as average\n", unknown)
	return nil
}

// describeLog says what was read. The Python package makes a warning of each line that starts with "note:".
func describeLog(c *cli.Context, log *data.Log) {
	fmt.Fprintln(c.App.ErrWriter, "data:", strings.ReplaceAll(log.Summary.Short(), "\n", "\nnote: "))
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
	for _, path := range c.Args().Tail() {
		folder, _ := filepath.Abs(path)
		if target, _ := filepath.Abs(out); out != "" && out != "-" && strings.HasPrefix(target, folder+string(filepath.Separator)) {
			return fmt.Errorf("%s is in %s, whose files this command reads; write to another folder", out, path)
		}
	}
	return nil
}

func includeFittedFlag() cli.Flag {
	return &cli.BoolFlag{Name: "include-fitted", Usage: "also score the answers that the model was fitted on, which flatters it"}
}
