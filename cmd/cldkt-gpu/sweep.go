package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/train/study"
)

func sweepCommand() *cli.Command {
	flags := slices.Concat([]cli.Flag{
		modelFlag(),
		fileFlag("space", "read the settings' values from this YAML or JSON `FILE`; flags win over it"),
		&cli.IntFlag{Name: "trials", Usage: "draw `N` trials at random",
			DefaultText: fmt.Sprintf("a whole grid, or %d if there is a range", study.DefaultTrials)},
		switchFlag("keep-poor", "do not stop the trials that fall far behind"),
	}, studyFlags(), deviceFlags(), splitFlags(), dataFlags())
	for _, s := range model.AllSettings() {
		flags = append(flags, &cli.StringSliceFlag{Name: s.Name, Usage: s.Usage, Category: "Settings:"})
	}
	return &cli.Command{
		Name:      "sweep",
		Usage:     "search for settings on the validation learners, and test the winner once",
		ArgsUsage: "[DATA...]",
		Description: "Each setting takes a number, a list or a range.\n\n" + examples(
			"cldkt-gpu sweep", "search rate, dropout and decay on the built-in demo",
			"cldkt-gpu sweep log.csv --dim 16,32,64 --slots 4,8", "try a grid",
			"cldkt-gpu sweep log.csv --rate 0.001..0.02 --trials 40", "draw at random"),
		Flags:  flags,
		Action: runSweep,
	}
}

func readSearch(c *cli.Context) (search study.Search, err error) {
	search = study.Search{Model: c.String("model"), Space: study.Space{}, Trials: c.Int("trials"),
		KeepPoor: c.Bool("keep-poor")}
	if c.IsSet("trials") && (search.Trials < 1 || search.Trials > study.MaxTrials) {
		return search, fmt.Errorf("--trials must be from 1 to %d, not %d", study.MaxTrials, search.Trials)
	}
	if _, err := model.Lookup(search.Model); err != nil {
		return search, err
	}
	if path := c.String("space"); c.IsSet("space") {
		text, err := os.ReadFile(path)
		if err != nil {
			return search, err
		}
		if search.Space, err = study.ReadSpace(search.Model, text); err != nil {
			return search, fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, s := range model.AllSettings() {
		if c.IsSet(s.Name) {
			if err := search.Space.Set(search.Model, s.Name, strings.Join(c.StringSlice(s.Name), ",")); err != nil {
				return search, err
			}
		}
	}
	fixed, err := model.Configure(search.Model, model.Size{}, search.Space.Fixed())
	search.Seed = uint64(fixed.Seed)
	return search, err
}

func runSweep(c *cli.Context) error {
	search, err := readSearch(c)
	if err != nil {
		return err
	}
	s, err := newStudyCommand(c)
	if err != nil {
		return err
	}
	d, err := readSplits(c, false, search.Seed)
	if err != nil {
		return err
	}
	sweep, err := d.Sweep(search)
	if err != nil {
		return err
	}
	say(c, aboutProgress, "sweep: %d trials over %s", len(sweep.Trials), strings.Join(sweep.Varied, ", "))
	return s.do(sweep.Runs(), func() error {
		winner, err := sweep.TestWinner(c.Context, s.Keeper)
		if err != nil {
			return err
		}
		if c.Bool("json") {
			return printJSON(c, newSweepResult(d, sweep, winner))
		}
		return s.printTable(trialsTable(s, d, sweep, winner))
	})
}

type trialResult struct {
	Trial    int                `json:"trial"`
	Settings map[string]float64 `json:"settings"`
	Status   study.Status       `json:"status"`
	ValidAUC metrics.Figure     `json:"valid_auc"`
	Epochs   int                `json:"epochs"`
	Seconds  float64            `json:"seconds"`
}

type sweepResult struct {
	Model    string              `json:"model"`
	Protocol data.Protocol       `json:"protocol"`
	Winner   trialResult         `json:"winner"`
	Config   model.Config        `json:"config"`
	Test     *metrics.Evaluation `json:"test"`
	Out      string              `json:"out"` // the winner's model
	Trials   []trialResult       `json:"trials"`
}

func newSweepResult(d *study.Data, sweep *study.Sweep, winner *study.Run) sweepResult {
	var trials []trialResult
	for _, t := range sweep.Ranked() {
		trials = append(trials, trialResult{t.Number, t.Settings, t.Result.Status, t.Result.Valid.AUC, t.Result.Epochs,
			t.Result.Seconds})
	}
	return sweepResult{winner.Config.Model, d.Log.Protocol, trials[0], winner.Config, winner.Result.Test,
		winner.Result.Out, trials}
}

func trialsTable(s studyCommand, d *study.Data, sweep *study.Sweep, winner *study.Run) texttable.Table {
	t := texttable.Table{
		Header: slices.Concat([]string{"trial"}, sweep.Varied, []string{"validation AUC", "epochs", "seconds",
			"status"}),
	}
	figure, ranked := metrics.Figure.String, sweep.Ranked()
	if s.format == "csv" {
		t.Header = slices.Concat([]string{"trial"}, sweep.Varied, []string{"valid_auc", "epochs_run", "seconds",
			"status", "protocol", "test_auc"})
		figure = sheetCell
	}
	for place, trial := range ranked {
		row, r := []string{fmt.Sprint(trial.Number)}, trial.Result
		for _, name := range sweep.Varied {
			row = append(row, trial.Value(name))
		}
		row = append(row, figure(r.Valid.AUC), fmt.Sprint(r.Epochs), fmt.Sprintf("%.1f", r.Seconds), string(r.Status))
		if s.format == "csv" {
			test := ""
			if place == 0 {
				test = figure(winner.Result.Test.AUC)
			}
			row = append(row, string(r.Protocol), test)
		}
		t.Add(row...)
	}
	flags := "--model " + winner.Config.Model
	for _, name := range slices.Sorted(maps.Keys(ranked[0].Settings)) {
		flags += " --" + name + " " + ranked[0].Value(name)
	}
	t.Notes = []string{
		fmt.Sprintf("The winner on validation is trial %d: %s", ranked[0].Number, flags),
		fmt.Sprintf("Its test AUC on %s is %v (%s).", describeSplit(d.Splits), winner.Result.Test.AUC,
			d.Log.Summary.ProtocolLabel()),
		"Its model is in " + winner.Result.Out,
	}
	return t
}
