package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/assess"
	"cldkt-gpu/data"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/model"
	"cldkt-gpu/report"
	"cldkt-gpu/train/study"
)

const comparisonPage = "comparison.html"

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "train models on the same folds and equal terms, and say which is best",
		ArgsUsage: "[DATA...]",
		Description: "Every model gets the default model's ensemble and refit. A settings flag applies to all that " +
			"have the setting, and a model's own settings follow its name.\n\n" + examples(
			"cldkt-gpu compare", "compare every model on the built-in demo",
			"cldkt-gpu compare log.csv --models logistic,akt,cldkt-plus", "compare three, on five folds",
			"cldkt-gpu compare log.csv --models dkt,akt --tune 10 --seeds 5", "tune both alike, and allow for the seed",
			"cldkt-gpu compare log.csv --models dkt --outside mine.csv", "add your own model's predictions",
			"cldkt-gpu compare log.csv --models cldkt,cldkt:dim=64:slots=20 --fold 1", "compare two sizes of one"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "models", Value: strings.Join(model.Names(), ","),
				Usage: "the `MODELS`, with commas between them, or none"},
			&cli.IntFlag{
				Name: "seeds", Value: 1, Usage: "train each model under `N` seeds, which the intervals then cover",
			},
			&cli.IntFlag{Name: "tune", Usage: "give each model `N` trials on each fold's validation learners",
				DefaultText: "none"},
			filesFlag("outside",
				"add a row for the predictions in `[NAME=]FILE`, made on the output of 'folds'; may repeat"),
			switchFlag("skip-first", "leave each learner's first answer out of every figure, as pyKT does"),
			aheadFlag(),
			&cli.StringFlag{Name: "report", Usage: "write the page of overlaid curves to this `FILE`",
				DefaultText: comparisonPage + " in --out", TakesFile: true},
		}, studyFlags(), deviceFlags(), everyFoldFlags(), dataFlags(), settingFlags()),
		Action: runCompare,
	}
}

// contest is a comparison as the flags describe it.
type contest struct {
	*study.Data
	study.Terms
	horizon *assess.Horizon
	entries study.Comparison
}

func planContest(c *cli.Context) (k contest, err error) {
	k.Terms = study.Terms{Seeds: c.Int("seeds"), Trials: c.Int("tune")}
	switch {
	case k.Seeds < 1 || k.Seeds > study.MaxSeeds:
		return k, fmt.Errorf("--seeds must be from 1 to %d, not %d", study.MaxSeeds, k.Seeds)
	case k.Trials < 0 || k.Trials > study.MaxTuning:
		return k, fmt.Errorf("--tune must be from 0 to %d, not %d", study.MaxTuning, k.Trials)
	}
	if k.horizon, err = readHorizon(c); err != nil {
		return k, err
	}
	var specs []study.Spec
	if !c.IsSet("outside") || !strings.EqualFold(c.String("models"), "none") {
		if specs, err = study.ParseSpecs(c.String("models"), changedSettings(c)); err != nil {
			return k, err
		}
	}
	if k.Data, err = readStudy(c); err != nil {
		return k, err
	}
	k.SkipFirst = c.Bool("skip-first")
	if k.entries, err = k.Compare(specs, k.Terms); err != nil {
		return k, err
	}
	return k, k.addOutside(repeatedValues(c, "outside"))
}

// outsideName leaves out what a spreadsheet would take for a formula, or a table for a further cell.
var outsideName = regexp.MustCompile(`^[\pL\d]\PC*$`)

// outsideFile reads [NAME=]FILE.
func outsideFile(argument string) (name, path string) {
	name, path, named := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err != nil && named {
		return name, path
	}
	name = strings.TrimSuffix(filepath.Base(argument), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name)), argument
}

// addOutside makes one entry of the files that share a name.
func (k *contest) addOutside(arguments []string) error {
	var names []string
	paths := map[string][]string{}
	for _, argument := range arguments {
		name, path := outsideFile(argument)
		taken := slices.ContainsFunc(k.entries, func(e *study.Entry) bool { return e.Label == name })
		if taken || !outsideName.MatchString(name) {
			return fmt.Errorf("--outside %s needs a name that starts with a letter or a digit, and that no model "+
				"has: give NAME=%s", argument, path)
		}
		paths[name] = append(paths[name], path)
		if len(paths[name]) == 1 {
			names = append(names, name)
		}
	}
	for _, name := range names {
		entry, err := k.Outside(name, paths[name])
		if err != nil {
			return fmt.Errorf("--outside: %w", err)
		}
		k.entries = append(k.entries, entry)
	}
	return nil
}

func runCompare(c *cli.Context) error {
	s, err := newStudyCommand(c)
	if err != nil {
		return err
	}
	k, err := planContest(c)
	if err != nil {
		return err
	}
	return s.do(k.entries.Runs(), func() error {
		if err := k.entries.TrainWinners(c.Context, s.Keeper); err != nil {
			return err
		}
		if k.horizon != nil {
			measure := func() (any, error) { return nil, s.MeasureAhead(c.Context, k.entries, *k.horizon) }
			if _, err := untilInterrupted(c.Context, measure); err != nil {
				return err
			}
		}
		return k.print(s)
	})
}

func (k contest) print(s studyCommand) error {
	ranked, verdict := k.entries.Rank()
	t, page := k.table(ranked), cmp.Or(s.c.String("report"), filepath.Join(s.Path, comparisonPage))
	if err := k.writePage(s, page, ranked, verdict, t); err != nil {
		return err
	}
	switch {
	case s.c.Bool("json"):
		return printJSON(s.c, struct {
			Protocol data.Protocol `json:"protocol"`
			Best     string        `json:"best"`
			Verdict  string        `json:"verdict"`
			Models   []study.Row   `json:"models"`
			Out      string        `json:"out"`
			Report   string        `json:"report"`
		}{k.Log.Protocol, ranked[0].Model, verdict, ranked, s.Path, page})
	case s.format == "csv":
		return s.printTable(k.sheet(ranked, verdict))
	}
	t.Notes = slices.Insert(t.Notes, 0, verdict)
	return s.printTable(t)
}

// writePage draws the curves of the first fold and seed.
func (k contest) writePage(s studyCommand, path string, ranked []study.Row, verdict string, t texttable.Table) error {
	page := report.Comparison{Source: sourceName(s.c, s.c.Args().Slice()), Data: k.Log.Summary, Verdict: verdict,
		Table: report.Table{Header: t.Header, Rows: t.Rows}, Notes: t.Notes, Split: describeSplit(k.Splits[:1])}
	for _, m := range ranked {
		page.Runs = append(page.Runs, report.Run{Name: m.Model, Record: m.Folds[0].Record})
	}
	err := os.MkdirAll(s.Path, 0o755) // no run has, if all the models are outside ones
	if err == nil {
		err = report.WriteComparison(path, page)
	}
	if err == nil {
		say(s.c, aboutReport, "%s", path)
	}
	return err
}
