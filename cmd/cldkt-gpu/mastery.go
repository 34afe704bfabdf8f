package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/live"
)

func targetFlag() cli.Flag {
	return &cli.Float64Flag{Name: "target", Value: live.DefaultTarget,
		Usage:  "a skill is due for practice once its mastery falls to this `CHANCE`",
		Action: func(_ *cli.Context, target float64) error { return live.CheckTarget(target) }}
}

// standingFlags are what mastery and review share.
func standingFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{Name: "at", Usage: "at this `TIME`, or now, from the answers up to then",
			DefaultText: "each learner's last answer"},
		textFlag("learner", "only the learner with this `ID`"),
		targetFlag(), originsFlag(), threadsFlag(),
	}, tableFlags(), dataFlags())
}

func masteryCommand() *cli.Command {
	return &cli.Command{
		Name:      "mastery",
		Usage:     "give each learner's mastery of each skill, and when it is due for practice",
		ArgsUsage: "DIR [DATA...]",
		Description: "Mastery is the probability of a right answer to a typical item of the skill that the learner " +
			"has not met.\n\n" + examples(
			"cldkt-gpu mastery run log.csv", "after each learner's last answer",
			"cldkt-gpu mastery run log.csv --at now", "after the time away since then",
			"cldkt-gpu mastery run log.csv --steps --learner 42", "one learner's heat map"),
		Flags: append([]cli.Flag{
			switchFlag("steps", "after every answer"),
			switchFlag("all-skills", "add the model's skills that a learner has not met"),
			switchFlag("slots", "give the paper's output for each memory slot in place of skills"),
		}, standingFlags()...),
		Action: tableAction(prepareMastery),
	}
}

func reviewCommand() *cli.Command {
	return &cli.Command{
		Name:      "review",
		Usage:     "list each learner's least mastered skills, and when they are due",
		ArgsUsage: "DIR [DATA...]",
		Description: examples("cldkt-gpu review run log.csv --at now --limit 3",
			"three skills for each learner to practise today"),
		Flags: append([]cli.Flag{&cli.IntFlag{Name: "limit", Value: 5, Usage: "at most `N` skills for each learner",
			Action: func(_ *cli.Context, limit int) error {
				if limit < 1 {
					return fmt.Errorf("--limit must be 1 or more, not %d", limit)
				}
				return nil
			}}}, standingFlags()...),
		Action: tableAction(prepareMastery),
	}
}

// masteryTable is what the command was asked for.
type masteryTable struct {
	model                   *live.Model
	log                     *data.Log
	times                   data.TimeColumn
	at                      time.Time
	target                  float64
	limit                   int // 0 for every skill, in the order that they were met
	steps, allSkills, slots bool
}

func prepareMastery(c *cli.Context) (none table.Table, _ error) {
	for _, pair := range [][2]string{{"at", "steps"}, {"slots", "all-skills"}} {
		if c.IsSet(pair[0]) && c.IsSet(pair[1]) {
			return none, fmt.Errorf("choose --%s or --%s, not both", pair[0], pair[1])
		}
	}
	trained, log, err := readModelAndData(c, false)
	if err != nil {
		return none, err
	}
	t := masteryTable{log: log, times: data.TimesIn(log.Summary.Spelling.TimeUnit), target: c.Float64("target"),
		limit: c.Int("limit"),
		steps: c.Bool("steps"), allSkills: c.Bool("all-skills"), slots: c.Bool("slots")}
	open := live.ForMastery
	if t.slots {
		open = live.New
	}
	if t.model, err = open(trained); err != nil {
		return none, err
	}
	if err := t.model.Check(log); err != nil {
		return none, err
	}
	if t.slots {
		if _, err := t.model.NewLearner().Slots(t.at); err != nil {
			return none, err
		}
	}
	if c.IsSet("at") {
		if t.at, err = t.model.ParseTime(log, c.String("at")); err != nil {
			return none, fmt.Errorf("--at: %w", err)
		}
	}
	first, count := 0, len(log.Learners)
	if id := c.String("learner"); c.IsSet("learner") {
		first, count = log.Find(id), 1
		if first < 0 {
			return none, fmt.Errorf("the log has no learner %q", id)
		}
	}
	describeLog(c, log)
	return table.Table{Columns: t.columns(), Blocks: count, Fill: func(i int, rows table.Rows) {
		t.addLearner(rows, first+i)
	}}, nil
}
